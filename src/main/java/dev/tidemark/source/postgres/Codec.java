package dev.tidemark.source.postgres;

import dev.tidemark.rows.Column;

/**
 * How one column travels, settled once a query.
 *
 * @param form of the value, or of an array's elements
 * @param delimiter between the elements of a printed array
 */
record Codec(Form form, boolean array, char delimiter) {

    enum Form {
        BOOLEAN,
        INTEGER,
        NUMERIC,
        DATE,
        TIME,
        TIMESTAMP,
        TIMESTAMP_TZ,
        BYTES,
        STRING,
        JSONB,
        UUID,
        /** Java 17 does not print the shortest exact digits, and the server does. */
        PRINTED_FLOAT,
        PRINTED
    }

    static Codec of(Column column) {
        Form form = switch (column.type()) {
            case BOOLEAN -> Form.BOOLEAN;
            case INT16, INT32, INT64 -> Form.INTEGER;
            case DECIMAL -> Form.NUMERIC;
            case FLOAT32, FLOAT64 -> Form.PRINTED_FLOAT;
            case DATE -> Form.DATE;
            case TIME -> Form.TIME;
            case TIMESTAMP -> Form.TIMESTAMP;
            case TIMESTAMP_TZ -> Form.TIMESTAMP_TZ;
            case BINARY -> Form.BYTES;
            case TEXT -> textForm(column);
        };
        return new Codec(form, column.array(), delimiter(column.sourceType()));
    }

    boolean isPrinted() {
        return form == Form.PRINTED || form == Form.PRINTED_FLOAT;
    }

    /** What to select. concat calls a type's output function, from which a cast to text may differ, as inet's does. */
    String request(String value) {
        return switch (form) {
            case PRINTED -> "CASE WHEN " + value + " IS DISTINCT FROM NULL THEN concat(" + value + ") END";
            case PRINTED_FLOAT -> value + "::text";
            default -> value;
        };
    }

    private static Form textForm(Column column) {
        return switch (column.sourceType()) {
            case "json", "json[]" -> Form.STRING;
            case "jsonb", "jsonb[]" -> Form.JSONB;
            case "uuid", "uuid[]" -> Form.UUID;
            default -> PostgresTypes.isString(column) ? Form.STRING : Form.PRINTED;
        };
    }

    /** PostGIS declares a colon for its two types. */
    private static char delimiter(String type) {
        if (type.equals("box[]")) {
            return ';';
        }
        return type.matches("(.*\\.)?(geometry|geography)(\\(.*\\))?\\[]") ? ':' : ',';
    }
}
