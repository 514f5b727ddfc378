package dev.tidemark.capture.log.mysql;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * A statement in the log, judged by its first words and by the names in it. That may find too much, which errs on the
 * safe side.
 *
 * @param database the one that its session was using
 * @param whole false if only the beginning of a very long statement was read
 */
record LoggedStatement(String database, String sql, boolean whole) {
    private static final int MOST_BYTES = 1 << 20;
    private static final String COMMENTS = "(?is)(?:\\s++|/\\*(?!M?!).*?\\*/|(?:#|--\\s)[^\\n]*+)*+";
    private static final Pattern WRITE =
            Pattern.compile(COMMENTS + "(insert|update|delete|replace|load|with|select|do|call)\\b");
    private static final Pattern HARMLESS = Pattern.compile(COMMENTS
            + "(analyze|optimize|flush|grant|revoke|savepoint|rollback|set\\s+(password|default)"
            + "|create\\s+(?!or\\s+replace\\s+(table|sequence|database|schema))\\w+"
            + "|(alter|drop)\\s+(index|view|trigger|procedure|function|event|user|role|temporary))\\b");
    private static final Pattern DROPS_DATABASE = Pattern.compile("(?is)\\b(drop|replace)\\s+(database|schema)\\b");
    private static final Pattern PLAIN_NAME = Pattern.compile("[ -~&&[^`\"]]+");

    static LoggedStatement read(int type, InputStream event, long length) throws IOException {
        ByteBuffer body = EventHeader.bytes(event, Math.min(length, MOST_BYTES));
        event.skipNBytes(length - body.limit());
        int databaseAt = (type == EventHeader.LOAD_QUERY ? 26 : 13) + (body.getShort(11) & 0xffff);
        int databaseLength = body.get(8) & 0xff;
        String database = text(body.slice(databaseAt, databaseLength));
        body.position(databaseAt + databaseLength + 1);
        boolean whole = length == body.limit();
        if (type != EventHeader.COMPRESSED_QUERY) {
            return new LoggedStatement(database, text(body), whole);
        }
        byte[] sql = whole ? RowEvents.inflate(body, MOST_BYTES) : new byte[0];
        return new LoggedStatement(database, text(ByteBuffer.wrap(sql)), whole && sql.length < MOST_BYTES);
    }

    private static String text(ByteBuffer bytes) {
        return StandardCharsets.UTF_8.decode(bytes).toString();
    }

    /** Whether it writes rows, which the log then does not show. */
    boolean writes() {
        return WRITE.matcher(sql).lookingAt();
    }

    /** Whether it leaves the rows and columns of every existing table alone. */
    boolean harmless() {
        return HARMLESS.matcher(sql).lookingAt();
    }

    boolean mayTouch(LoggedTable table) {
        if (!whole || (names(table.schema()) && DROPS_DATABASE.matcher(sql).find())) {
            return true;
        }
        return names(table.name()) && mayReach(table);
    }

    /** Whether it works in the table's database. */
    boolean mayReach(LoggedTable table) {
        return database.equalsIgnoreCase(table.schema()) || names(table.schema());
    }

    /** A statement is in its session's character set, so any odd character may be part of a name that has one. */
    private boolean names(String name) {
        String odd = name.chars().anyMatch(character -> character > '~')
                ? "[^\\x00-\\x7f]"
                : "``|\"\"|" + Pattern.quote(name);
        String pattern =
                PLAIN_NAME.matcher(name).matches() ? "(?i)(?<![a-z_$])" + Pattern.quote(name) + "(?![\\w$])" : odd;
        return Pattern.compile(pattern).matcher(sql).find();
    }
}
