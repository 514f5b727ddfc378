package dev.tidemark.connect.convert;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.ServiceClient;
import dev.tidemark.connect.config.EntitySettings;
import java.time.DateTimeException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Gives each row of a run Connect's types, for any converter and transformation. */
final class StructReader {
    static final String TRANSACTION = "_tx";
    static final String POSITION = "_position";
    static final String COMMITTED_AT = "_committed_at";
    private static final String BEFORE = "_before";
    private static final Set<String> COMMIT_FIELDS = Set.of(TRANSACTION, POSITION, COMMITTED_AT);

    private record Slot(
            FieldType type, Field inValue, @Nullable Field inKey) {}

    private final RemoteRun run;
    private final RemoteRun.Shape shape;
    private final EntitySettings settings;
    private final boolean enveloped;
    private final Schema keySchema;
    private final Schema valueSchema;
    private final Map<String, Slot> slots = new HashMap<>();

    /**
     * @param before the old row, where the run has all versions and the format has a place for it
     * @param commit the fields that tell of the row's commit, where the run has all versions
     */
    record StructRow(
            SchemaAndValue key,
            Struct value,
            boolean deleted,
            @Nullable Struct before,
            Map<String, String> commit,
            ConnectHeaders headers) {}

    StructReader(RemoteRun run, EntitySettings settings) {
        this.run = run;
        this.settings = settings;
        shape = Objects.requireNonNull(run.schema());
        enveloped = settings.format() == EntitySettings.Format.DEBEZIUM;
        Map<String, FieldType> types = fieldTypes();
        SchemaBuilder key = struct("Key");
        shape.key()
                .forEach(name ->
                        key.field(name, Objects.requireNonNull(types.get(name)).schema(false)));
        SchemaBuilder value = enveloped ? struct("Value").optional() : struct("Value");
        // Outside the key every field is optional: a delete has none, and a new column then breaks no reader.
        types.forEach((name, type) -> value.field(name, type.schema(!shape.key().contains(name))));
        keySchema = key.build();
        valueSchema = value.build();
        types.forEach((name, type) -> slots.put(name, new Slot(type, valueSchema.field(name), keySchema.field(name))));
    }

    Schema valueSchema() {
        return valueSchema;
    }

    /** Starts a schema with a name that Avro accepts. */
    SchemaBuilder struct(String role) {
        String entity = settings.entity().replaceAll("\\W|^(?=\\d)", "_");
        return SchemaBuilder.struct().name("tidemark." + entity + "." + role);
    }

    StructRow read(String line, SourceOffset offset) {
        try (JsonParser json = ServiceClient.JSON.createParser(line)) {
            json.nextToken();
            StructRow row = read(json, offset);
            RecordDecoder.addHeaders(row.headers(), run, row.deleted(), offset);
            row.commit().forEach((field, text) -> row.headers().addString("tidemark" + field.replace('_', '.'), text));
            return row;
        }
    }

    private Map<String, FieldType> fieldTypes() {
        Map<String, FieldType> types = new LinkedHashMap<>();
        for (RemoteRun.SourceColumn column : shape.columns()) {
            boolean inKey = shape.key().contains(column.name());
            types.put(
                    column.name(),
                    settings.sendsAsText(column.name())
                            ? FieldType.TEXT
                            : FieldType.of(column, inKey, settings.cutsToMillis()));
        }
        if (shape.changeTimeField() != null) {
            types.put(shape.changeTimeField(), FieldType.TEXT);
        }
        if (!settings.tombstones() && !enveloped) {
            types.put(shape.operationField(), FieldType.TEXT);
        }
        return types;
    }

    private StructRow read(JsonParser row, SourceOffset offset) {
        Struct key = shape.key().isEmpty() ? null : new Struct(keySchema);
        Struct value = new Struct(valueSchema);
        Struct before = null;
        Map<String, String> commit = new LinkedHashMap<>();
        ConnectHeaders headers = new ConnectHeaders();
        boolean deleted = false;
        for (String name = row.nextName(); name != null; name = row.nextName()) {
            if (row.nextToken() == JsonToken.VALUE_NULL) {
                continue;
            }
            if (name.equals(shape.operationField())) {
                deleted = row.getString().equals("D");
            }
            Slot slot = slots.get(name);
            if (slot != null) {
                Object field = readField(slot.type(), row, name, offset);
                if (field instanceof FieldType.Cut cut) {
                    headers.addString("tidemark.exact." + name, cut.exact());
                    field = cut.value();
                }
                value.put(slot.inValue(), field);
                if (key != null && slot.inKey() != null) {
                    key.put(slot.inKey(), field);
                }
            } else if (enveloped && name.equals(BEFORE) && row.isExpectedStartObjectToken()) {
                before = read(row, offset).value();
            } else if (COMMIT_FIELDS.contains(name) && !name.equals(shape.operationField())) {
                commit.put(name, row.getString());
            } else {
                row.skipChildren();
            }
        }
        return new StructRow(
                key == null ? SchemaAndValue.NULL : new SchemaAndValue(keySchema, key),
                value,
                deleted,
                before,
                commit,
                headers);
    }

    private Object readField(FieldType type, JsonParser row, String column, SourceOffset offset) {
        try {
            return type.reader().read(row);
        } catch (FieldType.Unfit | DateTimeException | ArithmeticException e) {
            // Not chained: its message would quote the value.
            throw new DataException(
                    ("The column '%s' of %s holds a value at offset %s that Connect's type for it cannot"
                                    + " hold, such as NaN, infinity or a nested array. Add the column to entity.%s.%s.")
                            .formatted(
                                    column, settings.entity(), offset, settings.entity(), EntitySettings.TEXT_COLUMNS));
        }
    }
}
