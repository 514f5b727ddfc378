package dev.tidemark.rows;

import org.jspecify.annotations.Nullable;

/** The values of one row, by position. They are valid only until the cursor that gave them moves. */
public interface Row {

    boolean isNull(int column);

    /** Appends the value as JSON, {@code null} included. This is the hot path: make no object here. */
    void writeJson(int column, JsonBuffer out);

    /** The value's JSON spelling without quotes and escapes. Filters and checkpoints read this spelling back. */
    default @Nullable String text(int column) {
        if (isNull(column)) {
            return null;
        }
        JsonBuffer json = new JsonBuffer(64);
        writeJson(column, json);
        return JsonBuffer.plain(json.array(), 0, json.size());
    }
}
