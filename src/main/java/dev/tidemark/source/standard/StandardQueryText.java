package dev.tidemark.source.standard;

import dev.tidemark.source.jdbc.QueryText;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Standard SQL's quotes and comments, for the check of a user's query. What databases read differently is refused. */
final class StandardQueryText implements QueryText.Lexer {
    private static final Pattern BLANK =
            Pattern.compile("\\s+|--[^\\r\\n]*+(?!\\r[^\\n])|/\\*(?:[^*/]++|\\*(?!/)|/(?!\\*))*+\\*/");
    private static final Pattern TOKEN = Pattern.compile("""
            '(?:[^'\\\\]++|\\\\(?!'))*+' | "[^"\\\\]*+" | `[^`'"();/-]*+` | \\[[^\\]\\['"`();/-]*+]
            | (?![nN]?[qQ]')\\w++ | /(?![*/]) | -(?!-) | \\$(?!\\w*\\$) | [^\\w'"`\\[/$-]""", Pattern.COMMENTS);

    private final String sql;
    private final Matcher matcher;
    private int at;

    private StandardQueryText(String sql) {
        this.sql = sql;
        this.matcher = BLANK.matcher(sql);
    }

    /** The query without the comments and semicolons around it. */
    static String statement(String sql) {
        return QueryText.statement(sql, new StandardQueryText(sql));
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
            throw QueryText.refusal("leaves a quote or comment open, or has one that databases read differently,"
                    + " such as a nested comment, a backslash before a quote, or punctuation in brackets");
        }
        at = matcher.end();
    }

    private boolean sees(Pattern pattern) {
        return matcher.usePattern(pattern).region(at, sql.length()).lookingAt();
    }
}
