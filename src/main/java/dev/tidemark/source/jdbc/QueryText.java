package dev.tidemark.source.jdbc;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.regex.Pattern;

/** Checks that a user's query is one SELECT which stays inside the parentheses that it is put in. */
public final class QueryText {
    private static final Pattern SELECT = Pattern.compile("(?i)\\(|(select|with|values|table)\\b");

    /** Moves through a query as its database would. */
    public interface Lexer {
        int position();

        /** Passes white space and comments. */
        void skipBlank();

        /** Passes at least one character, and the whole of anything that is quoted. */
        void skipToken();
    }

    private QueryText() {}

    /** The query without the comments and semicolons around it. */
    public static String statement(String sql, Lexer lexer) {
        if (sql.indexOf('\0') >= 0) {
            throw refusal("has a NUL character");
        }
        lexer.skipBlank();
        int start = lexer.position();
        if (!SELECT.matcher(sql).region(start, sql.length()).lookingAt()) {
            throw refusal("does not start with SELECT or WITH");
        }
        int end = start;
        int depth = 0;
        boolean ended = false;
        for (; lexer.position() < sql.length(); lexer.skipBlank()) {
            char next = sql.charAt(lexer.position());
            depth += next == '(' ? 1 : next == ')' ? -1 : 0;
            if (next != ';' && (ended || depth < 0)) {
                throw refusal(ended ? "has a second statement" : "closes a parenthesis that it did not open");
            }
            lexer.skipToken();
            ended = next == ';';
            end = ended ? end : lexer.position();
        }
        if (depth > 0) {
            throw refusal("leaves a parenthesis open");
        }
        return sql.substring(start, end);
    }

    public static Problem refusal(String fault) {
        return ProblemCode.INVALID_DEFINITION.because("The query " + fault + ". Give exactly one SELECT.");
    }
}
