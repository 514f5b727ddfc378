package dev.tidemark.rows;

import java.util.List;
import java.util.Map;

/** How a column is hidden before anything is stored. */
public enum Mask {
    /** HMAC-SHA256 of the value's text, in hexadecimal: equal values stay equal, and NULL stays NULL. */
    HASH,
    NULL;

    /** Whether {@code masks} hide at least what {@code others} do. */
    public static boolean hideAll(Map<String, Mask> masks, Map<String, Mask> others) {
        return others.entrySet().stream()
                .allMatch(other -> masks.get(other.getKey()) == other.getValue() || masks.get(other.getKey()) == NULL);
    }

    /** The one of the two that shows less. */
    public Mask stricter(Mask other) {
        return this == NULL ? this : other;
    }

    Column applyTo(Column column) {
        return this == HASH
                ? Column.of(column.name(), ColumnType.TEXT, "text")
                        .withNullable(column.nullable())
                        .resolved(null, List.of(ColumnTrait.CHARACTERS))
                : column.withNullable(true);
    }
}
