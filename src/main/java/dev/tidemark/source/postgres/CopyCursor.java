package dev.tidemark.source.postgres;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowCursor;
import java.util.List;
import java.util.StringJoiner;

/** Rows in the binary format of COPY. A value stays where it arrived until it is written as JSON. */
final class CopyCursor implements RowCursor {
    /** The signature and the flags, before the length of the header's extension. */
    static final int SIGNATURE_AND_FLAGS = 15;

    private static final int TRAILER = -1;
    private static final byte[] NO_ROW = {};

    private final CopyStream stream;
    private final List<Column> columns;
    private final ValueWriter[] writers;
    private final int[] starts;
    private final int[] lengths;
    private byte[] row = NO_ROW;
    private boolean headerRead;

    CopyCursor(CopyStream stream, List<Column> columns) {
        this.stream = stream;
        this.columns = List.copyOf(columns);
        this.writers = columns.stream().map(Codec::of).map(ValueWriters::of).toArray(ValueWriter[]::new);
        this.starts = new int[writers.length];
        this.lengths = new int[writers.length];
    }

    static String statement(String select, List<Column> columns) {
        StringJoiner values = new StringJoiner(", ");
        StringJoiner names = new StringJoiner(", ", "(", ")").setEmptyValue("");
        for (int i = 0; i < columns.size(); i++) {
            names.add("c" + i);
            values.add(Codec.of(columns.get(i)).request("c" + i));
        }
        return "COPY (SELECT " + values + " FROM (" + select + ") selected" + names + ") TO STDOUT (FORMAT binary)";
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public boolean next() {
        // A large row must be garbage while the next one waits for its turn.
        row = NO_ROW;
        while (stream.next(columns)) {
            row = stream.message();
            int at = 0;
            if (!headerRead) {
                headerRead = true;
                at = SIGNATURE_AND_FLAGS + Integer.BYTES + NetworkOrder.int32(row, SIGNATURE_AND_FLAGS);
            }
            if (NetworkOrder.int16(row, at) != TRAILER) {
                findValues(at + Short.BYTES);
                return true;
            }
        }
        return false;
    }

    private void findValues(int first) {
        int at = first;
        for (int i = 0; i < starts.length; i++) {
            int length = NetworkOrder.int32(row, at);
            at += Integer.BYTES;
            starts[i] = at;
            lengths[i] = length;
            at += Math.max(length, 0);
        }
    }

    @Override
    public boolean isNull(int column) {
        return lengths[column] < 0;
    }

    @Override
    public void writeJson(int column, JsonBuffer out) {
        if (lengths[column] < 0) {
            out.putNull();
        } else {
            writers[column].write(row, starts[column], lengths[column], out);
        }
    }

    @Override
    public void close() {
        row = NO_ROW;
        stream.close();
    }
}
