package dev.tidemark.source.jdbc;

import dev.tidemark.rows.Column;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** How a database spells the parts of a SELECT. The defaults are standard SQL. */
public interface SqlSyntax {
    /**
     * One expression behind ORDER BY.
     *
     * @param part the position of its column in the key
     */
    record SortTerm(int part, String sql) {}

    String identifier(String name);

    /** A string constant. */
    String text(String value);

    /** A constant to compare with the column, from the spelling of {@code Row.text} or as a user typed it. */
    String literal(Column column, String value);

    /** The column, ready for a comparison with another of its type. */
    default String operand(Column column, String ref) {
        return ref;
    }

    /** The column, ready for a comparison with a {@link #literal}. */
    default String againstLiteral(Column column, String ref) {
        return operand(column, ref);
    }

    default String likeOperand(Column column, String ref) {
        return ref;
    }

    default String isNull(String ref) {
        return ref + " IS NULL";
    }

    default String isNotNull(String ref) {
        return ref + " IS NOT NULL";
    }

    /** A condition as a value that is never NULL. */
    default String flag(String condition) {
        return condition + " IS TRUE";
    }

    /** What follows ORDER BY to limit the rows. */
    default String limit(int rows) {
        return "FETCH FIRST " + rows + " ROWS ONLY";
    }

    /** The order must tell any two keys apart, or a checkpoint between them would skip one. */
    default List<SortTerm> sortTerms(Alias alias, List<String> key) {
        return IntStream.range(0, key.size())
                .mapToObj(part -> new SortTerm(part, alias.ref(key.get(part))))
                .toList();
    }

    /**
     * Compares the key with literals in key order. It is spelt out part by part, since many servers lack
     * {@code (a, b) > (1, 2)} or scan a whole index for it.
     *
     * @param operator {@code >} or {@code <=}
     */
    default String compareKey(Alias alias, List<String> key, String operator, List<String> literals) {
        List<SortTerm> terms = sortTerms(alias, key);
        StringJoiner choices = new StringJoiner(" OR ", "(", ")");
        String equalSoFar = "";
        for (int i = 0; i < terms.size(); i++) {
            String left = terms.get(i).sql();
            String right = literals.get(terms.get(i).part());
            String decides = i == terms.size() - 1 ? operator : operator.replace("=", "");
            choices.add(equalSoFar + left + " " + decides + " " + right);
            equalSoFar += left + " = " + right + " AND ";
        }
        return choices.toString();
    }
}
