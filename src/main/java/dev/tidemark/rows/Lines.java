package dev.tidemark.rows;

import dev.tidemark.input.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Finds things in NDJSON. A newline inside a value is escaped, so every raw one ends a line. */
public final class Lines {

    private Lines() {}

    /** Skips {@code count} lines, and returns where the next one begins. */
    public static int skip(byte[] ndjson, int from, int count) {
        int at = from;
        for (int left = count; left > 0; at++) {
            if (ndjson[at] == '\n') {
                left--;
            }
        }
        return at;
    }

    /** The key of the line that begins at {@code from}, in the spelling of {@link Row#text}. */
    public static List<String> keyAt(byte[] ndjson, int from, List<String> key) {
        Map<String, String> values = new HashMap<>();
        try (JsonParser line = Json.MAPPER.createParser(ndjson, from, ndjson.length - from)) {
            line.nextToken();
            for (String name = line.nextName(); name != null; name = line.nextName()) {
                boolean array = line.nextToken() == JsonToken.START_ARRAY;
                int start = from + (int) line.currentTokenLocation().getByteOffset();
                line.skipChildren();
                if (key.contains(name)) {
                    int end = from + (int) line.currentLocation().getByteOffset();
                    values.put(name, array ? JsonBuffer.plain(ndjson, start, end) : line.getString());
                }
            }
        }
        return key.stream()
                .map(name -> Objects.requireNonNull(values.get(name)))
                .toList();
    }
}
