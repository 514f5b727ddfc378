package dev.tidemark.source.postgres;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Filter;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes the parts of a SELECT that speak of one FROM item's columns. All names are exact. */
public record Alias(String name, List<Column> columns) {

    public Column column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst()
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because("The source no longer has the column '"
                        + columnName + "'. Restore it, or take it out of the definition."));
    }

    public List<Column> columns(List<String> names) {
        return names.stream().map(this::column).toList();
    }

    /** {@code t."a"} */
    public String ref(String columnName) {
        return name + "." + PostgresSql.identifier(column(columnName).name());
    }

    /** {@code t."a", t."b"}: a select list, or the key order behind ORDER BY. */
    public String list(List<String> names) {
        return names.stream().map(this::ref).collect(Collectors.joining(", "));
    }

    /** The condition that all filters match; {@code TRUE} for none. */
    public String matches(List<Filter> filters) {
        return Filter.all(filters).render(new Conditions());
    }

    /** The rows behind this key in key order, and those with a NULL in their key; {@code TRUE} for no values. */
    public String after(List<String> key, List<String> values) {
        if (values.isEmpty()) {
            return "TRUE";
        }
        String left = key.stream().map(this::againstLiteral).collect(Collectors.joining(", ", "(", ")"));
        String right = IntStream.range(0, key.size())
                .mapToObj(i -> PostgresSql.literal(column(key.get(i)), values.get(i)))
                .collect(Collectors.joining(", ", "(", ")"));
        Stream<String> nulls =
                key.stream().filter(part -> column(part).nullable()).map(part -> ref(part) + " IS NULL");
        return joined(Stream.concat(Stream.of(left + " > " + right), nulls).toList(), " OR ", "FALSE");
    }

    /** The column, ready for a comparison: a domain over an enum has no operators. Indexes see through the cast. */
    public String operand(String columnName) {
        Column column = column(columnName);
        return PostgresLiterals.isNamedType(column)
                ? ref(columnName) + "::" + PostgresLiterals.unbounded(column.sourceType())
                : ref(columnName);
    }

    /** A constant of the type name[] would bring the collation "C", and compare otherwise than its column sorts. */
    private String againstLiteral(String columnName) {
        return operand(columnName) + (column(columnName).sourceType().equals("name[]") ? "::text[]" : "");
    }

    private static String joined(List<String> parts, String operator, String ifNone) {
        return parts.isEmpty() ? ifNone : "(" + String.join(operator, parts) + ")";
    }

    private final class Conditions implements Filter.Renderer<String> {
        @Override
        public String condition(String field, Filter.Op op, List<String> values) {
            String left = againstLiteral(field);
            return switch (op) {
                case EQ -> left + " = " + literal(field, values, 0);
                case NE -> left + " <> " + literal(field, values, 0);
                case LT -> left + " < " + literal(field, values, 0);
                case LE -> left + " <= " + literal(field, values, 0);
                case GT -> left + " > " + literal(field, values, 0);
                case GE -> left + " >= " + literal(field, values, 0);
                case IN -> values.isEmpty() ? "FALSE" : left + " IN " + literals(field, values);
                case NOT_IN -> values.isEmpty() ? "TRUE" : left + " NOT IN " + literals(field, values);
                case BETWEEN -> left + " BETWEEN " + literal(field, values, 0) + " AND " + literal(field, values, 1);
                case LIKE -> likeOperand(field) + " LIKE " + PostgresSql.text(values.get(0));
                // IS NULL would also hold for a composite value whose fields are all NULL.
                case IS_NULL -> ref(field) + " IS NOT DISTINCT FROM NULL";
                case NOT_NULL -> ref(field) + " IS DISTINCT FROM NULL";
            };
        }

        @Override
        public String anyOf(List<String> parts) {
            return joined(parts, " OR ", "FALSE");
        }

        @Override
        public String allOf(List<String> parts) {
            return joined(parts, " AND ", "TRUE");
        }

        private String likeOperand(String field) {
            Column column = column(field);
            boolean hasLike = !column.array()
                    && (PostgresTypes.isString(column) || column.sourceType().endsWith("citext"));
            return hasLike ? ref(field) : ref(field) + "::text";
        }

        private String literal(String field, List<String> values, int index) {
            return PostgresSql.literal(column(field), values.get(index));
        }

        private String literals(String field, List<String> values) {
            Column column = column(field);
            return joined(
                    values.stream()
                            .map(value -> PostgresSql.literal(column, value))
                            .toList(),
                    ", ",
                    "");
        }
    }
}
