package dev.tidemark.connect.convert;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.ServiceClient;
import dev.tidemark.connect.config.EntitySettings;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;

/** Puts each row into Debezium's envelope, which its transformations know by a schema name that ends in Envelope. */
final class DebeziumDecoder implements RecordDecoder {
    private static final String DELETE = "d";
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,18}");

    private final RemoteRun run;
    private final EntitySettings settings;
    private final StructReader reader;
    private final boolean snapshot;
    private final Schema sourceSchema;
    private final Schema envelopeSchema;

    DebeziumDecoder(RemoteRun run, EntitySettings settings) {
        this.run = run;
        this.settings = settings;
        reader = new StructReader(run, settings);
        snapshot = run.type().equals("INIT") || run.type().equals("FULL");
        sourceSchema = reader.struct("Source")
                .field("version", Schema.STRING_SCHEMA)
                .field("connector", Schema.STRING_SCHEMA)
                .field("name", Schema.STRING_SCHEMA)
                .field("ts_ms", Schema.INT64_SCHEMA)
                .field("snapshot", Schema.OPTIONAL_STRING_SCHEMA)
                .field("table", Schema.STRING_SCHEMA)
                .field("txId", Schema.OPTIONAL_INT64_SCHEMA)
                .field("position", Schema.OPTIONAL_STRING_SCHEMA)
                .build();
        envelopeSchema = reader.struct("Envelope")
                .field("before", reader.valueSchema())
                .field("after", reader.valueSchema())
                .field("source", sourceSchema)
                .field("op", Schema.STRING_SCHEMA)
                .field("ts_ms", Schema.OPTIONAL_INT64_SCHEMA)
                .build();
    }

    @Override
    public Decoded decode(String line, SourceOffset offset) {
        StructReader.StructRow row = reader.read(line, offset);
        Struct envelope = new Struct(envelopeSchema)
                .put("before", row.deleted() && row.before() == null ? row.value() : row.before())
                .put("after", row.deleted() ? null : row.value())
                .put("source", source(row.commit()))
                .put("op", operation(row))
                .put("ts_ms", System.currentTimeMillis());
        return new Decoded(row.key(), new SchemaAndValue(envelopeSchema, envelope), row.headers());
    }

    @Override
    public Optional<Decoded> tombstoneAfter(Decoded row) {
        return settings.tombstones()
                        && ((Struct) row.value().value()).getString("op").equals(DELETE)
                ? Optional.of(new Decoded(row.key(), SchemaAndValue.NULL, new ConnectHeaders(row.headers())))
                : Optional.empty();
    }

    /** Only a change from the log tells an insert from an update. */
    private String operation(StructReader.StructRow row) {
        if (row.deleted()) {
            return DELETE;
        }
        if (snapshot) {
            return "r";
        }
        return row.before() == null && row.commit().containsKey(StructReader.POSITION) ? "c" : "u";
    }

    private Struct source(Map<String, String> commit) {
        String committedAt = commit.get(StructReader.COMMITTED_AT);
        String transaction = commit.getOrDefault(StructReader.TRANSACTION, "");
        return new Struct(sourceSchema)
                .put("version", ServiceClient.VERSION)
                .put("connector", "tidemark")
                .put("name", settings.topic())
                .put("ts_ms", (committedAt == null ? run.createdAt() : Instant.parse(committedAt)).toEpochMilli())
                .put("snapshot", Boolean.toString(snapshot))
                .put("table", settings.entity())
                .put("txId", NUMBER.matcher(transaction).matches() ? Long.valueOf(transaction) : null)
                .put("position", commit.get(StructReader.POSITION));
    }
}
