package dev.tidemark.rows;

import java.util.List;

/**
 * A part of a table, in the source's own key order. Keys are in the spelling of {@code Row.text}.
 *
 * @param after the key just before the range; empty if it starts at the beginning. Behind a key come also the rows with
 *     a NULL in their key, which must still fail the run
 * @param upTo the last key of the range; empty if it goes to the end
 */
public record KeyRange(List<String> after, List<String> upTo) {
    public static final KeyRange ALL = new KeyRange(List.of(), List.of());

    /** Keys are row data, so they stay out of logs. */
    @Override
    public String toString() {
        return "KeyRange";
    }
}
