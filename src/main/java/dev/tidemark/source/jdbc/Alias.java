package dev.tidemark.source.jdbc;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.KeyRange;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A relation under a name in a statement: its columns, filters and key order as SQL. All names are exact. */
public record Alias(String name, Relation relation, SqlSyntax syntax) {
    private static final String TRUE = "(1 = 1)";
    private static final String FALSE = "(1 = 0)";

    public Column column(String columnName) {
        return relation.columns().stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst()
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because("The source no longer has the column '"
                        + columnName + "'. Restore it, or take it out of the definition."));
    }

    public List<Column> columns(List<String> names) {
        return names.stream().map(this::column).toList();
    }

    /** Columns that a statement has made up, under another name. */
    public Alias derived(String otherName, List<Column> columns) {
        return new Alias(
                otherName, new Relation(relation.origin(), Relation.Kind.QUERY, columns, List.of(), List.of()), syntax);
    }

    /** {@code t."a"} */
    public String ref(String columnName) {
        return name + "." + syntax.identifier(column(columnName).name());
    }

    /** {@code t."a", t."b"} */
    public String list(List<String> names) {
        return names.stream().map(this::ref).collect(Collectors.joining(", "));
    }

    /** The column, ready for a comparison with another of its type. */
    public String operand(String columnName) {
        return syntax.operand(column(columnName), ref(columnName));
    }

    /** The condition that all filters match, which holds if there are none. */
    public String matches(List<Filter> filters) {
        return Filter.all(filters).render(new Conditions());
    }

    /** What stands behind ORDER BY for the key order. */
    public List<String> order(List<String> key) {
        return syntax.sortTerms(this, key).stream().map(SqlSyntax.SortTerm::sql).toList();
    }

    /** The rows behind this key in key order, and those with a NULL in their key; all rows for no values. */
    public String after(List<String> key, List<String> values) {
        if (values.isEmpty()) {
            return TRUE;
        }
        Stream<String> nulls =
                key.stream().filter(part -> column(part).nullable()).map(part -> ref(part) + " IS NULL");
        return joined(
                Stream.concat(Stream.of(compareKey(key, ">", values)), nulls).toList(), " OR ", FALSE);
    }

    String within(List<String> key, KeyRange range) {
        return after(key, range.after())
                + (range.upTo().isEmpty() ? "" : " AND " + compareKey(key, "<=", range.upTo()));
    }

    private String compareKey(List<String> key, String operator, List<String> values) {
        List<String> literals = IntStream.range(0, key.size())
                .mapToObj(part -> syntax.literal(column(key.get(part)), values.get(part)))
                .toList();
        return syntax.compareKey(this, key, operator, literals);
    }

    private static String joined(List<String> parts, String operator, String ifNone) {
        return parts.isEmpty() ? ifNone : "(" + String.join(operator, parts) + ")";
    }

    private final class Conditions implements Filter.Renderer<String> {
        @Override
        public String condition(String field, Filter.Op op, List<String> values) {
            Column column = column(field);
            String left = syntax.againstLiteral(column, ref(field));
            List<String> literals = values.stream()
                    .map(value -> op == Filter.Op.LIKE ? syntax.text(value) : syntax.literal(column, value))
                    .toList();
            return switch (op) {
                case EQ -> left + " = " + literals.get(0);
                case NE -> left + " <> " + literals.get(0);
                case LT -> left + " < " + literals.get(0);
                case LE -> left + " <= " + literals.get(0);
                case GT -> left + " > " + literals.get(0);
                case GE -> left + " >= " + literals.get(0);
                case IN -> values.isEmpty() ? FALSE : left + " IN " + joined(literals, ", ", "");
                case NOT_IN -> values.isEmpty() ? TRUE : left + " NOT IN " + joined(literals, ", ", "");
                case BETWEEN -> left + " BETWEEN " + literals.get(0) + " AND " + literals.get(1);
                case LIKE -> syntax.likeOperand(column, ref(field)) + " LIKE " + literals.get(0);
                case IS_NULL -> syntax.isNull(ref(field));
                case NOT_NULL -> syntax.isNotNull(ref(field));
            };
        }

        @Override
        public String anyOf(List<String> parts) {
            return joined(parts, " OR ", FALSE);
        }

        @Override
        public String allOf(List<String> parts) {
            return joined(parts, " AND ", TRUE);
        }
    }
}
