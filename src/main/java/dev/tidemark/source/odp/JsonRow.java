package dev.tidemark.source.odp;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import java.util.Arrays;

/** A row whose values are held as JSON, and may be set in any order. */
public final class JsonRow implements Row {
    private static final int UNSET = -1;

    private final JsonBuffer json = new JsonBuffer(1024);
    private final int[] from;
    private final int[] to;

    public JsonRow(int columns) {
        from = new int[columns];
        to = new int[columns];
        clear();
    }

    void clear() {
        json.truncate(0);
        Arrays.fill(from, UNSET);
    }

    void set(int position, Column column, String sapText) {
        from[position] = json.size();
        SapValues.write(column, sapText, json);
        to[position] = json.size();
    }

    int bytes() {
        return json.size();
    }

    /** Appends some of the values, each followed by a zero, which JSON never holds. */
    public void pack(int[] positions, JsonBuffer out) {
        for (int position : positions) {
            if (!isNull(position)) {
                writeJson(position, out);
            }
            out.put('\0');
        }
    }

    /** Takes packed values for the given positions, and NULL for all others. */
    public void unpack(int[] positions, byte[] packed, int offset) {
        clear();
        json.put(packed, offset, packed.length - offset);
        int at = 0;
        for (int position : positions) {
            int start = at;
            while (json.array()[at] != 0) {
                at++;
            }
            from[position] = at == start ? UNSET : start;
            to[position] = at++;
        }
    }

    @Override
    public boolean isNull(int column) {
        return from[column] == UNSET || json.array()[from[column]] == 'n';
    }

    @Override
    public void writeJson(int column, JsonBuffer out) {
        if (from[column] == UNSET) {
            out.putNull();
        } else {
            out.put(json.array(), from[column], to[column] - from[column]);
        }
    }
}
