package dev.tidemark.capture.trigger;

import dev.tidemark.input.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** Names for what is installed in a source: short, in need of no quotes, and the same in every installation. */
public final class SourceNames {

    private static final int READABLE_CHARACTERS = 24;
    private static final int HASH_CHARACTERS = 12;

    private SourceNames() {}

    /** Such as {@code public_orders_3f9a0c51be27}. The hash tells apart what the readable part does not. */
    public static String of(String table, List<String> distinguishing) {
        String readable =
                table.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_").replaceAll("^_|_$", "");
        byte[] identity = Json.write(List.of(table, distinguishing)).getBytes(StandardCharsets.UTF_8);
        String hash = UUID.nameUUIDFromBytes(identity).toString().replace("-", "");
        return readable.substring(0, Math.min(readable.length(), READABLE_CHARACTERS)) + "_"
                + hash.substring(0, HASH_CHARACTERS);
    }
}
