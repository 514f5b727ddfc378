package dev.tidemark.source.postgres;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.jdbc.QueryText;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PostgreSQL's quotes and comments, for the check of a user's query. */
final class PostgresQueryText implements QueryText.Lexer {
    private static final Pattern WORD = Pattern.compile("[A-Za-z_[^\\x00-\\x7f]][\\w$[^\\x00-\\x7f]]*");
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$([A-Za-z_[^\\x00-\\x7f]][\\w[^\\x00-\\x7f]]*)?\\$");
    private static final Pattern LINE_COMMENT = Pattern.compile("--[^\\n\\r]*");

    /** A string goes on behind a line break and keeps its escapes there, which the driver does not know. */
    private static final Pattern CONTINUATION =
            Pattern.compile("[ \\t\\f\\x0b]*+(?:--[^\\n\\r]*+)?[\\n\\r]\\s*+(?:--[^\\n\\r]*+\\s*+)*+'");

    private final String sql;
    private int at;

    private PostgresQueryText(String sql) {
        this.sql = sql;
    }

    /** The query without the comments and semicolons around it. */
    static String statement(String sql) {
        return QueryText.statement(sql, new PostgresQueryText(sql));
    }

    @Override
    public int position() {
        return at;
    }

    @Override
    public void skipToken() {
        char first = sql.charAt(at);
        int start = at;
        if (first == '\'' || first == '"') {
            at++;
            skipQuoted(first, false);
        } else if (sql.regionMatches(true, at, "e'", 0, 2)) {
            at += 2;
            skipQuoted('\'', true);
            if (skip(CONTINUATION)) {
                throw ProblemCode.INVALID_DEFINITION.because(
                        "The query continues an E'...' string on a new line. Join the parts with || instead.");
            }
        } else if (skip(DOLLAR_QUOTE)) {
            int close = sql.indexOf(sql.substring(start, at), at);
            if (close < 0) {
                throw QueryText.refusal("leaves a quote open");
            }
            at = close + (at - start);
        } else if (!skip(WORD)) {
            at++;
        }
    }

    private void skipQuoted(char quote, boolean backslashEscapes) {
        while (at < sql.length()) {
            char next = sql.charAt(at++);
            boolean doubled = next == quote && at < sql.length() && sql.charAt(at) == quote;
            if (doubled || (backslashEscapes && next == '\\')) {
                at++;
            } else if (next == quote) {
                return;
            }
        }
        throw QueryText.refusal("leaves a quote open");
    }

    @Override
    public void skipBlank() {
        while (at < sql.length()) {
            if (sql.charAt(at) <= ' ') {
                at++;
            } else if (sql.startsWith("/*", at)) {
                skipNestedComment();
            } else if (!skip(LINE_COMMENT)) {
                return;
            }
        }
    }

    private void skipNestedComment() {
        int depth = 0;
        do {
            if (at >= sql.length()) {
                throw QueryText.refusal("leaves a comment open");
            }
            int step = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
        } while (depth > 0);
    }

    private boolean skip(Pattern pattern) {
        Matcher matcher = pattern.matcher(sql).region(at, sql.length());
        boolean found = matcher.lookingAt();
        if (found) {
            at = matcher.end();
        }
        return found;
    }
}
