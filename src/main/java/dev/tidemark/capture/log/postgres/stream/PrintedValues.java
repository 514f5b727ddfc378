package dev.tidemark.capture.log.postgres.stream;

import dev.tidemark.rows.ColumnType;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/** Turns a value as PostgreSQL prints it into the spelling of {@code Row.text}, which is what a mask hashes. */
final class PrintedValues {
    private static final String BC = " BC";
    private static final int LAST_PLAIN_YEAR = 9999;

    private PrintedValues() {}

    static String text(ColumnType type, byte[] printed) {
        String text = new String(printed, StandardCharsets.UTF_8);
        return switch (type) {
            case BOOLEAN -> String.valueOf(text.equals("t"));
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> text.endsWith("infinity") ? text : moment(text);
            case BINARY -> Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text, 2, text.length()));
            case INT16, INT32, INT64, DECIMAL, FLOAT32, FLOAT64, TIME, TEXT -> text;
        };
    }

    /** The session's zone is UTC. In ISO 8601 the year 0 is 1 BC. */
    private static String moment(String text) {
        int endOfYear = text.indexOf('-');
        int printedYear = Integer.parseInt(text, 0, endOfYear, 10);
        int year = text.endsWith(BC) ? 1 - printedYear : printedYear;
        String sign = year < 0 ? "-" : year > LAST_PLAIN_YEAR ? "+" : "";
        return sign
                + String.format(Locale.ROOT, "%04d", Math.abs(year))
                + text.substring(endOfYear).replace(BC, "").replace(' ', 'T').replace("+00", "Z");
    }
}
