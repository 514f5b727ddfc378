package dev.tidemark.rows;

/** A fact about a column's values that its {@link ColumnType} does not tell. */
public enum ColumnTrait {
    /** Text that is a character string in the source too, and sorts as one. JSON, UUIDs and enums are not. */
    CHARACTERS,
    /** Characters whose trailing blanks mean nothing. */
    BLANK_PADDED,
    /** Text that is a UUID in its one standard spelling. */
    UUID,
    /** Text that is a JSON document. */
    JSON,
    /** A time that is a duration, so it may be negative or longer than a day. */
    ELAPSED,
    /** A date or timestamp that may name no day, such as 0000-00-00. Its year 0 is not 1 BC. */
    ZERO_DATES,
    /** A decimal that may have more digits than its precision and scale declare. */
    EXCESS_DIGITS,
    /** An array whose source separates the elements with semicolons in its own literals. */
    SEMICOLON_SEPARATED
}
