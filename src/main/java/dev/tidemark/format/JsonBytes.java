package dev.tidemark.format;

import dev.tidemark.rows.JsonBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;

/** Finds and unescapes values in JSON that Tidemark wrote itself, which is valid and has no spaces. */
public final class JsonBytes {

    private JsonBytes() {}

    /** The position behind the string, array, object, number or literal that starts at {@code at}. */
    public static int endOfValue(byte[] json, int at) {
        if (json[at] == '"') {
            return endOfString(json, at + 1);
        }
        int end = at;
        if (json[at] == '[') {
            do {
                end = json[end + 1] == ']' ? end + 1 : endOfValue(json, end + 1);
            } while (json[end] != ']');
            return end + 1;
        }
        if (json[at] == '{') {
            do {
                end = endOfValue(json, endOfString(json, end + 2) + 1);
            } while (json[end] != '}');
            return end + 1;
        }
        while (json[end] != ',' && json[end] != '}' && json[end] != ']') {
            end++;
        }
        return end;
    }

    /** The position behind the string that {@code inside} lies in, though not in the middle of an escape. */
    static int endOfString(byte[] json, int inside) {
        int end = inside;
        while (json[end] != '"') {
            end = nextQuoteOrEscape(json, json[end] == '\\' ? end + 2 : end);
        }
        return end + 1;
    }

    static int nextQuoteOrEscape(byte[] json, int from) {
        return Words.find(json, from, json.length, '"', '\\');
    }

    public static boolean isNull(byte[] json, int at) {
        return json[at] == 'n';
    }

    static boolean isTrue(byte[] json, int at) {
        if (json[at] != 't' && json[at] != 'f') {
            throw new IllegalArgumentException("No boolean");
        }
        return json[at] == 't';
    }

    /** A number, a literal, or a string that needs no escapes, without its quotes. */
    public static String ascii(byte[] json, int from, int to) {
        int quote = json[from] == '"' ? 1 : 0;
        return new String(json, from + quote, to - from - 2 * quote, StandardCharsets.ISO_8859_1);
    }

    public static byte[] binary(byte[] json, int from, int to) {
        return Base64.getDecoder().decode(Arrays.copyOfRange(json, from + 1, to - 1));
    }

    /** Appends the content of a string as UTF-8, or any other value as it stands. */
    public static void unescape(byte[] json, int from, int to, JsonBuffer out) {
        if (json[from] != '"') {
            out.put(json, from, to - from);
            return;
        }
        int end = to - 1;
        int at = from + 1;
        while (at < end) {
            int special = nextQuoteOrEscape(json, at);
            out.put(json, at, special - at);
            at = special < end ? putEscaped(json, special, out) : end;
        }
    }

    private static int putEscaped(byte[] json, int backslash, JsonBuffer out) {
        if (json[backslash + 1] != 'u') {
            out.put("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(json[backslash + 1])));
            return backslash + 2;
        }
        // All that follow each other at once, since two may be the halves of one character.
        StringBuilder units = new StringBuilder();
        int at = backslash;
        for (; json[at] == '\\' && json[at + 1] == 'u'; at += 6) {
            units.append((char) HexFormat.fromHexDigits(new String(json, at + 2, 4, StandardCharsets.ISO_8859_1)));
        }
        out.put(units.toString().getBytes(StandardCharsets.UTF_8));
        return at;
    }
}
