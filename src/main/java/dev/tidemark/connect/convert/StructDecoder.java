package dev.tidemark.connect.convert;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.ServiceClient;
import dev.tidemark.connect.config.EntitySettings;
import java.time.DateTimeException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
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

/** Gives each row Connect's types, for any converter and transformation. */
final class StructDecoder implements RecordDecoder {
    private record Slot(
            FieldType type, Field inValue, @Nullable Field inKey) {}

    private final RemoteRun run;
    private final RemoteRun.Shape shape;
    private final EntitySettings settings;
    private final Schema keySchema;
    private final Schema valueSchema;
    private final Map<String, Slot> slots = new HashMap<>();

    StructDecoder(RemoteRun run, EntitySettings settings) {
        this.run = run;
        this.settings = settings;
        shape = Objects.requireNonNull(run.schema());
        Map<String, FieldType> types = fieldTypes();
        SchemaBuilder key = struct("Key");
        shape.key()
                .forEach(name ->
                        key.field(name, Objects.requireNonNull(types.get(name)).schema(false)));
        SchemaBuilder value = struct("Value");
        // Outside the key every field is optional: a delete has none, and a new column then breaks no reader.
        types.forEach((name, type) -> value.field(name, type.schema(!shape.key().contains(name))));
        keySchema = key.build();
        valueSchema = value.build();
        types.forEach((name, type) -> slots.put(name, new Slot(type, valueSchema.field(name), keySchema.field(name))));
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
        if (!settings.tombstones()) {
            types.put(shape.operationField(), FieldType.TEXT);
        }
        return types;
    }

    /** Starts a schema with a name that Avro accepts. */
    private SchemaBuilder struct(String role) {
        String entity = settings.entity().replaceAll("\\W|^(?=\\d)", "_");
        return SchemaBuilder.struct().name("tidemark." + entity + "." + role);
    }

    @Override
    public Decoded decode(String line, SourceOffset offset) {
        try (JsonParser row = ServiceClient.JSON.createParser(line)) {
            row.nextToken();
            return decode(row, offset);
        }
    }

    private Decoded decode(JsonParser row, SourceOffset offset) {
        Struct key = shape.key().isEmpty() ? null : new Struct(keySchema);
        Struct value = new Struct(valueSchema);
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
            if (slot == null) {
                row.skipChildren();
                continue;
            }
            Object field = read(slot.type(), row, name, offset);
            if (field instanceof FieldType.Cut cut) {
                headers.addString("tidemark.exact." + name, cut.exact());
                field = cut.value();
            }
            value.put(slot.inValue(), field);
            if (key != null && slot.inKey() != null) {
                key.put(slot.inKey(), field);
            }
        }
        return new Decoded(
                key == null ? SchemaAndValue.NULL : new SchemaAndValue(keySchema, key),
                deleted && settings.tombstones() ? SchemaAndValue.NULL : new SchemaAndValue(valueSchema, value),
                RecordDecoder.addHeaders(headers, run, deleted, offset));
    }

    private Object read(FieldType type, JsonParser row, String column, SourceOffset offset) {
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
