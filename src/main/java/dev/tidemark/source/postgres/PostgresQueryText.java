package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks that a user's query is one SELECT which stays inside the parentheses that it is put in. */
final class PostgresQueryText {
    private static final Pattern SELECT = Pattern.compile("(?i)\\(|(select|with|values|table)\\b");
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
        if (sql.indexOf('\0') >= 0) {
            throw refusal("has a NUL character");
        }
        return new PostgresQueryText(sql).scan();
    }

    private String scan() {
        skipBlank();
        if (!SELECT.matcher(sql).region(at, sql.length()).lookingAt()) {
            throw refusal("does not start with SELECT or WITH");
        }
        int start = at;
        int end = at;
        int depth = 0;
        boolean ended = false;
        for (; at < sql.length(); skipBlank()) {
            char next = sql.charAt(at);
            if (next == ';') {
                ended = true;
                at++;
                continue;
            }
            depth += next == '(' ? 1 : next == ')' ? -1 : 0;
            if (ended || depth < 0) {
                throw refusal(ended ? "has a second statement" : "closes a parenthesis that it did not open");
            }
            skipToken(next);
            end = at;
        }
        if (depth > 0) {
            throw refusal("leaves a parenthesis open");
        }
        return sql.substring(start, end);
    }

    private void skipToken(char first) {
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
                throw refusal("leaves a quote open");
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
        throw refusal("leaves a quote open");
    }

    private void skipBlank() {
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
                throw refusal("leaves a comment open");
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

    private static Problem refusal(String fault) {
        return ProblemCode.INVALID_DEFINITION.because("The query " + fault + ". Give exactly one SELECT.");
    }
}
