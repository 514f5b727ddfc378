package dev.tidemark.source.mysql;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks that a user's query is one SELECT which stays inside the parentheses that it is put in. */
final class MysqlQueryText {
    private static final Pattern SELECT = Pattern.compile("(?i)\\(|(select|with|values|table)\\b");
    private static final Pattern BLANK =
            Pattern.compile("\\s+|(?:#|--(?=[\\x00-\\x20]|$))[^\\n]*|/\\*(?!!|M!).*?\\*/", Pattern.DOTALL);

    /** A backslash between double quotes means one thing with ANSI_QUOTES and another without, so it is refused. */
    private static final Pattern TOKEN =
            Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|\"[^\"\\\\]*+\"|`[^`]*+`|/(?!\\*)|[^'\"`/\\x00]", Pattern.DOTALL);

    private MysqlQueryText() {}

    /** The query without the comments and semicolons around it. */
    static String statement(String sql) {
        Matcher blank = BLANK.matcher(sql);
        Matcher token = TOKEN.matcher(sql);
        int start = -1;
        int end = 0;
        int depth = 0;
        boolean ended = false;
        for (int at = 0; at < sql.length(); ) {
            if (blank.region(at, sql.length()).lookingAt()) {
                at = blank.end();
                continue;
            }
            if (!token.region(at, sql.length()).lookingAt()) {
                throw refusal("leaves a quote or comment open, has an executable comment, or has a backslash between"
                        + " double quotes");
            }
            char first = sql.charAt(at);
            ended |= first == ';';
            if (first != ';') {
                depth += first == '(' ? 1 : first == ')' ? -1 : 0;
                if (ended || depth < 0) {
                    throw refusal(ended ? "has a second statement" : "closes a parenthesis that it did not open");
                }
                start = start < 0 ? at : start;
                end = token.end();
            }
            at = token.end();
        }
        if (start < 0 || !SELECT.matcher(sql).region(start, end).lookingAt()) {
            throw refusal("does not start with SELECT or WITH");
        }
        if (depth > 0) {
            throw refusal("leaves a parenthesis open");
        }
        return sql.substring(start, end);
    }

    private static Problem refusal(String fault) {
        return ProblemCode.INVALID_DEFINITION.because("The query " + fault + ". Give exactly one SELECT.");
    }
}
