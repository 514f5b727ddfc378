package dev.tidemark.rows;

/** How a column is hidden before anything is stored. */
public enum Mask {
    /** HMAC-SHA256 of the value's text, in hexadecimal: equal values stay equal, and NULL stays NULL. */
    HASH,
    NULL;

    Column applyTo(Column column) {
        return this == HASH
                ? new Column(column.name(), ColumnType.TEXT, false, "text", null, null, column.nullable())
                : new Column(
                        column.name(),
                        column.type(),
                        column.array(),
                        column.sourceType(),
                        column.precision(),
                        column.scale(),
                        true);
    }
}
