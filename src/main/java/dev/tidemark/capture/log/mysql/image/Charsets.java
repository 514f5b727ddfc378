package dev.tidemark.capture.log.mysql.image;

import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.source.mysql.MysqlSql;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Turns text into UTF-8. Java's tables differ from the server's in many characters, so the server is asked for each
 * character when it first comes.
 */
public final class Charsets {
    private static final int MOST_REMEMBERED = 50_000;
    private static final String CONVERT = """
        SELECT CAST(CONVERT(c USING utf8mb4) AS BINARY), HEX(CONVERT(CONVERT(c USING utf8mb4) USING %1$s)) = HEX(c)
        FROM (SELECT CONVERT(X'%2$s' USING %1$s) c) one""";

    /** In all others, bytes below 128 are ASCII and convert back to themselves. */
    private static final Set<String> NOT_ASCII = Set.of("swe7", "sjis", "ucs2", "utf16", "utf16le", "utf32");

    private record Code(String charset, long bytes) {}

    /** @param unique whether it converts back, so that the text finds its row */
    @SuppressWarnings("ArrayRecordComponent")
    private record Converted(byte[] utf8, boolean unique) {}

    private final MysqlSource source;
    private final Map<Code, Converted> known = new HashMap<>();

    public Charsets(MysqlSource source) {
        this.source = source;
    }

    /** @param reversibly whether to fail on a character that UTF-8 cannot tell from another */
    UnaryOperator<byte[]> from(String charset, boolean reversibly) {
        if (charset.startsWith("utf8")) {
            return UnaryOperator.identity();
        }
        boolean extendsAscii = !NOT_ASCII.contains(charset);
        return text -> {
            ByteArrayOutputStream utf8 = new ByteArrayOutputStream(text.length);
            for (int at = 0; at < text.length; ) {
                if (extendsAscii && text[at] >= 0) {
                    utf8.write(text[at++]);
                    continue;
                }
                int length = lengthAt(charset, text, at);
                Converted character = convert(charset, text, at, length);
                // The server converts half of a surrogate pair in ucs2 to nothing, but sends it in a load.
                if (character.utf8().length == 0 || (reversibly && !character.unique())) {
                    throw new IllegalArgumentException();
                }
                utf8.writeBytes(character.utf8());
                at += length;
            }
            return utf8.toByteArray();
        };
    }

    private static int lengthAt(String charset, byte[] text, int at) {
        int first = text[at] & 0xff;
        return switch (charset) {
            case "big5", "gbk", "gb2312", "euckr", "ucs2" -> 2;
            case "sjis", "cp932" -> first <= 0x80 || (first >= 0xa0 && first < 0xe0) ? 1 : 2;
            case "ujis", "eucjpms" -> first == 0x8f ? 3 : 2;
            case "gb18030" -> text[at + 1] >= '0' && text[at + 1] <= '9' ? 4 : 2;
            case "utf16" -> (first & 0xfc) == 0xd8 ? 4 : 2;
            case "utf16le" -> (text[at + 1] & 0xfc) == 0xd8 ? 4 : 2;
            case "utf32" -> 4;
            default -> 1;
        };
    }

    private Converted convert(String charset, byte[] text, int at, int length) {
        if (known.size() > MOST_REMEMBERED) {
            known.clear();
        }
        return known.computeIfAbsent(
                new Code(charset, StoredNumbers.bigEndian(text, at, length)),
                code -> ask(charset, HexFormat.of().formatHex(text, at, at + length)));
    }

    /** What is no character of its set is a question mark in a load too. */
    private Converted ask(String charset, String hex) {
        return source.call(connection -> MysqlSql.list(
                        connection,
                        CONVERT.formatted(MysqlSql.identifier(charset), hex),
                        (row, number) -> new Converted(
                                Objects.requireNonNullElse(row.getBytes(1), new byte[] {'?'}), row.getBoolean(2)))
                .get(0));
    }
}
