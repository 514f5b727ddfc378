package dev.tidemark.connect.convert;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.config.EntitySettings;
import java.util.Optional;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.ConnectHeaders;

/** Turns the rows of one run into keys, values and headers. */
public interface RecordDecoder {
    record Decoded(SchemaAndValue key, SchemaAndValue value, ConnectHeaders headers) {}

    Decoded decode(String line, SourceOffset offset);

    /** The second record of a row that takes two. */
    default Optional<Decoded> tombstoneAfter(Decoded row) {
        return Optional.empty();
    }

    static RecordDecoder of(RemoteRun run, EntitySettings settings) {
        return switch (settings.format()) {
            case STRUCT -> new StructDecoder(run, settings);
            case JSON -> new JsonDecoder(run, settings);
            case DEBEZIUM -> new DebeziumDecoder(run, settings);
        };
    }

    static ConnectHeaders addHeaders(ConnectHeaders headers, RemoteRun run, boolean deleted, SourceOffset offset) {
        headers.addString("tidemark.op", deleted ? "D" : "U");
        headers.addString("tidemark.run.type", run.type());
        headers.addString("tidemark.offset", offset.toString());
        if (run.replace()) {
            headers.addString("tidemark.replace", "true");
        }
        return headers;
    }
}
