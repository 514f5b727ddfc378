package dev.tidemark.format;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Spells the JSON values of one column as PostgreSQL's input functions read them. */
final class PostgresLiteral {
    private static final byte[] HEX = "0123456789abcdef".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] NULL = {'N', 'U', 'L', 'L'};

    private final boolean binary;
    private final boolean hasEras;
    private final char delimiter;
    private final JsonBuffer element = new JsonBuffer(0);

    PostgresLiteral(Column column) {
        ColumnType type = column.type();
        binary = type == ColumnType.BINARY;
        hasEras = !column.has(ColumnTrait.ZERO_DATES)
                && (type == ColumnType.DATE || type == ColumnType.TIMESTAMP || type == ColumnType.TIMESTAMP_TZ);
        delimiter = column.has(ColumnTrait.SEMICOLON_SEPARATED) ? ';' : ',';
    }

    /** Whether PostgreSQL reads the text of the string that starts at {@code from} as it is. */
    boolean isVerbatim(byte[] json, int from) {
        return !binary && !(hasEras && isOutsideYears1To9999(json, from + 1));
    }

    void put(byte[] json, int from, int to, JsonBuffer out) {
        if (json[from] == '[') {
            putArray(json, from, to, out);
        } else if (binary) {
            putHex(JsonBytes.binary(json, from, to), out);
        } else if (hasEras && isOutsideYears1To9999(json, from + 1)) {
            out.put(withEra(JsonBytes.ascii(json, from, to)).getBytes(StandardCharsets.US_ASCII));
        } else {
            JsonBytes.unescape(json, from, to, out);
        }
    }

    private void putArray(byte[] json, int from, int to, JsonBuffer out) {
        out.put('{');
        int at = from + 1;
        while (at < to - 1) {
            if (at > from + 1) {
                out.put(delimiter);
            }
            int end = JsonBytes.endOfValue(json, at);
            if (JsonBytes.isNull(json, at)) {
                out.put(NULL);
            } else if (json[at] == '[') {
                putArray(json, at, end, out);
            } else if (json[at] == '"') {
                putQuoted(json, at, end, out);
            } else {
                out.put(json, at, end - at);
            }
            at = end + 1;
        }
        out.put('}');
    }

    private void putQuoted(byte[] json, int from, int to, JsonBuffer out) {
        put(json, from, to, element);
        byte[] text = element.array();
        out.put('"');
        int clean = 0;
        for (int at = 0; at < element.size(); at++) {
            if (text[at] == '"' || text[at] == '\\') {
                out.put(text, clean, at - clean);
                out.put('\\');
                clean = at;
            }
        }
        out.put(text, clean, element.size() - clean);
        out.put('"');
        element.truncate(0);
    }

    private static void putHex(byte[] bytes, JsonBuffer out) {
        out.put('\\');
        out.put('x');
        for (byte one : bytes) {
            out.put((char) HEX[(one >> 4) & 0xf]);
            out.put((char) HEX[one & 0xf]);
        }
    }

    private static boolean isOutsideYears1To9999(byte[] json, int at) {
        return json[at] == '+'
                || (json[at] == '-' && json[at + 1] != 'i')
                || (json[at] == '0' && json[at + 1] == '0' && json[at + 2] == '0' && json[at + 3] == '0');
    }

    /** ISO 8601 signs its years and has a year 0, which is 1 BC. */
    private static String withEra(String iso) {
        int endOfYear = iso.indexOf('-', 1);
        int year = Integer.parseInt(iso, 0, endOfYear, 10);
        String rest = iso.substring(endOfYear);
        return year > 0 ? year + rest : String.format(Locale.ROOT, "%04d%s BC", 1 - year, rest);
    }
}
