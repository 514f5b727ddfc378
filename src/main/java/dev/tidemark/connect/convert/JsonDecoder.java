package dev.tidemark.connect.convert;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.ServiceClient;
import dev.tidemark.connect.client.ServiceException;
import dev.tidemark.connect.config.EntitySettings;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.ConnectHeaders;
import tools.jackson.core.JsonParser;

/** Passes each row on as the service spells it, and reads only as far as its key. */
final class JsonDecoder implements RecordDecoder {
    private final RemoteRun run;
    private final List<String> key;
    private final boolean tombstones;

    JsonDecoder(RemoteRun run, EntitySettings settings) {
        this.run = run;
        key = Objects.requireNonNull(run.schema()).key();
        tombstones = settings.tombstones();
    }

    @Override
    public Decoded decode(String line, SourceOffset offset) {
        try (JsonParser row = ServiceClient.JSON.createParser(line)) {
            row.nextToken();
            // The operation is the first field.
            row.nextName();
            boolean deleted = "D".equals(row.nextStringValue());
            return new Decoded(
                    key.isEmpty() ? SchemaAndValue.NULL : text(keyOf(line, row)),
                    deleted && tombstones ? SchemaAndValue.NULL : text(line),
                    RecordDecoder.addHeaders(new ConnectHeaders(), run, deleted, offset));
        }
    }

    /** Puts the fields in the key's own order, so that a row keeps its partition when its table's columns move. */
    private String keyOf(String line, JsonParser row) {
        String[] fields = new String[key.size()];
        for (int missing = fields.length; missing > 0; ) {
            String name = row.nextName();
            if (name == null) {
                throw ServiceException.foreign("A row of run " + run.number() + " lacks its key.");
            }
            int start = (int) row.currentTokenLocation().getCharOffset();
            row.nextToken();
            row.skipChildren();
            int place = key.indexOf(name);
            if (place >= 0) {
                row.finishToken();
                fields[place] =
                        line.substring(start, (int) row.currentLocation().getCharOffset());
                missing--;
            }
        }
        return "{" + String.join(",", fields) + "}";
    }

    private static SchemaAndValue text(String json) {
        return new SchemaAndValue(Schema.STRING_SCHEMA, json);
    }
}
