package dev.tidemark.capture.log;

import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;

/** A copy of a row that outlasts its cursor's next move. */
final class HeldRow implements Row {
    private final JsonBuffer json = new JsonBuffer(1024);
    private int[] starts = {};

    void copy(Row row, int columns) {
        json.truncate(0);
        starts = new int[columns + 1];
        for (int column = 0; column < columns; column++) {
            row.writeJson(column, json);
            starts[column + 1] = json.size();
        }
    }

    @Override
    public boolean isNull(int column) {
        return json.array()[starts[column]] == 'n';
    }

    @Override
    public void writeJson(int column, JsonBuffer out) {
        out.put(json.array(), starts[column], starts[column + 1] - starts[column]);
    }
}
