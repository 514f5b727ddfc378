package dev.tidemark.connect.convert;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.config.EntitySettings;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.ConnectHeaders;

/** Turns the rows of one run into keys, values and headers. */
public interface RecordDecoder {
    record Decoded(SchemaAndValue key, SchemaAndValue value, ConnectHeaders headers) {}

    Decoded decode(String line, SourceOffset offset);

    static RecordDecoder of(RemoteRun run, EntitySettings settings) {
        return settings.sendsJson() ? new JsonDecoder(run, settings) : new StructDecoder(run, settings);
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
