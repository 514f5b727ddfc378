package dev.tidemark.rows;

/** How a value is spelt in JSON. A source type with no entry here is {@link #TEXT}, in the database's own form. */
public enum ColumnType {
    BOOLEAN,
    INT16,
    INT32,
    INT64,
    DECIMAL,
    FLOAT32,
    FLOAT64,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMP_TZ,
    BINARY,
    TEXT;

    public boolean isWholeNumber() {
        return this == INT16 || this == INT32 || this == INT64;
    }

    public boolean hasTimeOfDay() {
        return this == TIME || this == TIMESTAMP || this == TIMESTAMP_TZ;
    }

    public boolean isNumber() {
        return isWholeNumber() || this == DECIMAL || this == FLOAT32 || this == FLOAT64;
    }
}
