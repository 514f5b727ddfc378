package dev.tidemark.capture.compare;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Rows' keys as the ledger's bytes, and back. Each column is a rank, its JSON and a zero. The rank of a number counts
 * its whole digits, so that ascending ids are ascending bytes.
 */
final class RowKeys {
    /** This is more than any index takes, and keeps a page of keys within 8 MB. */
    private static final int MAX_KEY_BYTES = 16_000;

    private static final int HIGHEST_RANK = 127;

    private final List<String> key;
    private final int[] positions;
    private final JsonBuffer buffer = new JsonBuffer(64);
    private byte[] previous = new byte[0];

    RowKeys(List<Column> columns, List<String> key) {
        this.key = key;
        positions = key.stream().mapToInt(Column.names(columns)::indexOf).toArray();
    }

    byte[] of(Row row) {
        buffer.truncate(0);
        for (int i = 0; i < positions.length; i++) {
            if (row.isNull(positions[i])) {
                throw ProblemCode.INVALID_KEY.because("The key column '" + key.get(i)
                        + "' is NULL in a row. Fill it in the source, or choose another key.");
            }
            int rank = buffer.size();
            buffer.put('\0');
            row.writeJson(positions[i], buffer);
            buffer.array()[rank] = wholeDigits(rank + 1);
            buffer.put('\0');
        }
        if (buffer.size() > MAX_KEY_BYTES) {
            throw ProblemCode.INVALID_KEY.because("The key " + key + " of a row is longer than the " + MAX_KEY_BYTES
                    + " bytes that the ledger takes. Choose a shorter key, or hash it in a view.");
        }
        return Arrays.copyOf(buffer.array(), buffer.size());
    }

    private byte wholeDigits(int from) {
        byte[] json = buffer.array();
        int at = from;
        while (at < buffer.size() && (json[at] == '-' || (json[at] >= '0' && json[at] <= '9'))) {
            at++;
        }
        return (byte) Math.min(at - from, HIGHEST_RANK);
    }

    /** For rows in the source's key order, where a repeated key is next to its twin. */
    byte[] ofNext(Row row) {
        byte[] next = of(row);
        if (Arrays.equals(next, previous)) {
            throw repeated();
        }
        previous = next;
        return next;
    }

    Problem repeated() {
        return ProblemCode.INVALID_KEY.because(
                "Two rows have the same key " + key + ". Remove one in the source, or choose a key that is unique.");
    }

    /** A row with only this key, which is all that a delete needs. */
    Row asRow(byte[] bytes) {
        return new Row() {
            @Override
            public boolean isNull(int column) {
                return partOf(column) < 0;
            }

            @Override
            public void writeJson(int column, JsonBuffer out) {
                int part = partOf(column);
                if (part < 0) {
                    out.putNull();
                    return;
                }
                int from = 1;
                for (int skipped = 0; skipped < part; skipped++) {
                    from = endOfValue(bytes, from) + 2;
                }
                out.put(bytes, from, endOfValue(bytes, from) - from);
            }
        };
    }

    /** The key's values in the spelling of {@link Row#text}. */
    List<String> values(byte[] bytes) {
        Row row = asRow(bytes);
        return Arrays.stream(positions)
                .mapToObj(column -> Objects.requireNonNull(row.text(column)))
                .toList();
    }

    private int partOf(int column) {
        int part = positions.length - 1;
        while (part >= 0 && positions[part] != column) {
            part--;
        }
        return part;
    }

    private static int endOfValue(byte[] bytes, int from) {
        int at = from;
        while (bytes[at] != 0) {
            at++;
        }
        return at;
    }
}
