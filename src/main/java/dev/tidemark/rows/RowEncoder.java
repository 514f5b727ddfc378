package dev.tidemark.rows;

import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/** Writes rows as NDJSON lines. All that depends on a column is decided once, outside the row loop. */
public final class RowEncoder {

    /** @param prefix the comma, name and colon before the value */
    @SuppressWarnings("ArrayRecordComponent")
    private record Field(
            int position,
            String name,
            byte[] prefix,
            int prefixLength,
            boolean key,
            @Nullable Mask mask,
            @Nullable DecimalType decimal) {}

    private static final byte[] TX = prefix(RowSchema.TX_FIELD);
    private static final byte[] POSITION = prefix(RowSchema.POSITION_FIELD);
    private static final byte[] COMMITTED_AT = prefix(RowSchema.COMMITTED_AT_FIELD);
    private static final byte[] BEFORE = prefix(RowSchema.BEFORE_FIELD);

    private final boolean versions;
    private final Field[] upsertFields;
    private final Field[] deleteFields;
    private final byte[] upsertStart;
    private final byte[] deleteStart;
    private final byte @Nullable [] changeTimePrefix;
    private final byte[] runTime;
    private final Masking masking;
    private @Nullable Mac mac;
    private JsonBuffer key = new JsonBuffer(64);
    private JsonBuffer previousKey = new JsonBuffer(64);

    /** @param runTime stands in where the source does not know when a row changed */
    public RowEncoder(RowSchema schema, Masking masking, Instant runTime) {
        List<Column> columns = schema.columns();
        masking.requireChecked(columns);
        upsertFields = IntStream.range(0, columns.size())
                .mapToObj(i -> field(i, columns.get(i), schema, masking))
                .toArray(Field[]::new);
        deleteFields = Arrays.stream(upsertFields).filter(Field::key).toArray(Field[]::new);
        upsertStart = start(schema, Change.UPSERT);
        deleteStart = start(schema, Change.DELETE);
        changeTimePrefix = schema.changeTimeField() == null ? null : prefix(schema.changeTimeField());
        this.runTime = Json.MAPPER.writeValueAsBytes(runTime.toString());
        this.masking = masking;
        versions = schema.hasVersions();
    }

    /**
     * Appends one line. Rows come in key order, so a repeated key is next to its twin.
     *
     * @param changedAt the position of the row's change time, or a negative number
     */
    public void encode(Change change, Row row, int changedAt, JsonBuffer out) {
        boolean delete = change == Change.DELETE;
        RowVersion version = versions && row instanceof RowVersion given ? given : null;
        int lineStart = out.size();
        out.put(delete ? deleteStart : upsertStart);
        for (Field field : delete ? deleteFields : upsertFields) {
            try {
                writeField(field, row, version != null, out);
            } catch (Problem problem) {
                throw LargeRows.blame(problem, field.name());
            }
            if (out.size() - lineStart > LargeRows.MOST_JSON_BYTES) {
                throw LargeRows.tooLargeAsJson(field.name());
            }
        }
        if (changeTimePrefix != null) {
            out.put(changeTimePrefix);
            if (changedAt < 0 || row.isNull(changedAt)) {
                out.put(runTime);
            } else {
                row.writeJson(changedAt, out);
            }
        }
        if (versions) {
            writeVersion(version, changedAt, out);
        }
        out.put('}');
        out.put('\n');
        if (version != null) {
            key.truncate(0);
        } else if (deleteFields.length > 0) {
            requireNewKey();
        }
    }

    private void writeVersion(@Nullable RowVersion version, int committedAt, JsonBuffer out) {
        if (version == null) {
            for (byte[] name : List.of(TX, POSITION, COMMITTED_AT, BEFORE)) {
                out.put(name);
                out.putNull();
            }
            return;
        }
        out.put(TX);
        out.putString(version.transaction());
        out.put(POSITION);
        out.putString(version.position());
        out.put(COMMITTED_AT);
        version.writeJson(committedAt, out);
        out.put(BEFORE);
        Row before = version.before();
        if (before == null) {
            out.putNull();
            return;
        }
        int start = out.size();
        for (Field field : upsertFields) {
            out.put(field.prefix(), 0, field.prefixLength());
            before.writeJson(field.position(), out);
        }
        // The first field's comma opens the object.
        out.array()[start] = '{';
        out.put('}');
    }

    private void writeField(Field field, Row row, boolean masked, JsonBuffer out) {
        out.put(field.prefix(), 0, field.prefixLength());
        int start = out.size();
        if (field.key()) {
            writeKey(field, row, out);
        } else if (field.mask() == null || masked) {
            row.writeJson(field.position(), out);
        } else {
            writeMasked(field, row, out);
        }
        DecimalType decimal = field.decimal();
        if (decimal != null && field.mask() == null && !row.isNull(field.position())) {
            decimal.requireFit(
                    field.name(), new String(out.array(), start, out.size() - start, StandardCharsets.US_ASCII));
        }
    }

    private void writeKey(Field field, Row row, JsonBuffer out) {
        if (row.isNull(field.position())) {
            throw ProblemCode.INVALID_KEY.because("The key column '" + field.name()
                    + "' is NULL in a row. Fill it in the source, or choose another key.");
        }
        int start = out.size();
        row.writeJson(field.position(), out);
        key.put(out.array(), start, out.size() - start);
        key.put(',');
    }

    private void requireNewKey() {
        if (Arrays.equals(key.array(), 0, key.size(), previousKey.array(), 0, previousKey.size())) {
            throw ProblemCode.INVALID_KEY.because("Two rows have the same key "
                    + Arrays.stream(deleteFields).map(Field::name).toList()
                    + ". Remove one in the source, or choose a key that is unique.");
        }
        JsonBuffer spare = previousKey;
        previousKey = key;
        key = spare;
        key.truncate(0);
    }

    private void writeMasked(Field field, Row row, JsonBuffer out) {
        String text = field.mask() == Mask.HASH ? row.text(field.position()) : null;
        if (text == null) {
            out.putNull();
            return;
        }
        if (mac == null) {
            mac = masking.newMac();
        }
        out.putString(Masking.hash(mac, text));
    }

    private static Field field(int position, Column column, RowSchema schema, Masking masking) {
        String name = column.name();
        byte[] prefix = prefix(name);
        if (position == 0 && isPlain(schema)) {
            // No field comes before this one, so it needs no comma.
            prefix = Arrays.copyOfRange(prefix, 1, prefix.length);
        }
        byte[] padded = Arrays.copyOf(prefix, Math.max(prefix.length, JsonBuffer.SHORT));
        return new Field(
                position,
                name,
                padded,
                prefix.length,
                schema.key().contains(name),
                masking.of(column),
                masking.decimalOf(column));
    }

    private static byte[] start(RowSchema schema, Change change) {
        String operation = isPlain(schema) ? "" : Json.write(schema.operationField()) + ":" + Json.write(change.code());
        return ("{" + operation).getBytes(StandardCharsets.UTF_8);
    }

    private static boolean isPlain(RowSchema schema) {
        return schema.operationField().equals(RowSchema.NO_OPERATION_FIELD);
    }

    private static byte[] prefix(String name) {
        return ("," + Json.write(name) + ":").getBytes(StandardCharsets.UTF_8);
    }
}
