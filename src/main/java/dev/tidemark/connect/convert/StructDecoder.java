package dev.tidemark.connect.convert;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.config.EntitySettings;
import org.apache.kafka.connect.data.SchemaAndValue;

/** Sends each row as a plain Struct. */
final class StructDecoder implements RecordDecoder {
    private final StructReader reader;
    private final boolean tombstones;

    StructDecoder(RemoteRun run, EntitySettings settings) {
        reader = new StructReader(run, settings);
        tombstones = settings.tombstones();
    }

    @Override
    public Decoded decode(String line, SourceOffset offset) {
        StructReader.StructRow row = reader.read(line, offset);
        return new Decoded(
                row.key(),
                row.deleted() && tombstones
                        ? SchemaAndValue.NULL
                        : new SchemaAndValue(reader.valueSchema(), row.value()),
                row.headers());
    }
}
