package dev.tidemark.source.mysql;

import dev.tidemark.source.jdbc.QueryText;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MySQL's quotes and comments, for the check of a user's query. */
final class MysqlQueryText implements QueryText.Lexer {
    private static final Pattern BLANK =
            Pattern.compile("\\s+|(?:#|--(?=[\\x00-\\x20]|$))[^\\n]*|/\\*(?!!|M!).*?\\*/", Pattern.DOTALL);

    /** A backslash between double quotes means one thing with ANSI_QUOTES and another without, so it is refused. */
    private static final Pattern TOKEN =
            Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|\"[^\"\\\\]*+\"|`[^`]*+`|/(?!\\*)|[^'\"`/\\x00]", Pattern.DOTALL);

    private final String sql;
    private final Matcher matcher;
    private int at;

    private MysqlQueryText(String sql) {
        this.sql = sql;
        this.matcher = BLANK.matcher(sql);
    }

    /** The query without the comments and semicolons around it. */
    static String statement(String sql) {
        return QueryText.statement(sql, new MysqlQueryText(sql));
    }

    @Override
    public int position() {
        return at;
    }

    @Override
    public void skipBlank() {
        while (sees(BLANK)) {
            at = matcher.end();
        }
    }

    @Override
    public void skipToken() {
        if (!sees(TOKEN)) {
            throw QueryText.refusal(
                    "leaves a quote or comment open, has an executable comment, or has a backslash between"
                            + " double quotes");
        }
        at = matcher.end();
    }

    private boolean sees(Pattern pattern) {
        return matcher.usePattern(pattern).region(at, sql.length()).lookingAt();
    }
}
