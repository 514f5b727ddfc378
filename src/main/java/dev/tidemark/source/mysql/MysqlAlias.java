package dev.tidemark.source.mysql;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import java.util.ArrayList;
import java.util.List;

/** A relation under a name in a statement: its columns, filters and key order as SQL. */
public record MysqlAlias(String name, Relation relation) {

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

    public String ref(String columnName) {
        return name + "." + MysqlSql.identifier(column(columnName).name());
    }

    /** The condition that all filters match; {@code TRUE} for none. */
    public String matches(List<Filter> filters) {
        return Filter.all(filters).render(new Conditions());
    }

    /** What stands behind ORDER BY for the key order. */
    public List<String> order(List<String> key) {
        return sortTerms(key).stream().map(Term::sql).toList();
    }

    /**
     * The rows behind this key in key order, and those with a NULL in their key; {@code TRUE} for no values. Spelt out
     * part by part, since the server scans the whole index for {@code (a, b) > (1, 2)}.
     */
    public String after(List<String> key, List<String> values) {
        if (values.isEmpty()) {
            return "TRUE";
        }
        List<String> choices = new ArrayList<>();
        String equalSoFar = "";
        for (Term term : sortTerms(key)) {
            String value = MysqlLiterals.of(column(key.get(term.part())), values.get(term.part()));
            choices.add(equalSoFar + term.sql() + " > " + value);
            equalSoFar += term.sql() + " = " + value + " AND ";
        }
        key.stream().filter(part -> column(part).nullable()).forEach(part -> choices.add(ref(part) + " IS NULL"));
        return joined(choices, " OR ", "FALSE");
    }

    /** A text's own bytes, whatever its character set, which tell apart what a collation calls equal. */
    public static String bytes(String text) {
        return "CAST(CONVERT(" + text + " USING utf8mb4) AS BINARY)";
    }

    private record Term(int part, String sql) {}

    /**
     * A primary key is unique under its collation, and its index gives the order. Any other key may hold both 'a' and
     * 'A', and a checkpoint between the two must not skip one, so bytes decide last.
     */
    private List<Term> sortTerms(List<String> key) {
        boolean unique = !relation.primaryKey().isEmpty() && key.containsAll(relation.primaryKey());
        List<Term> terms = new ArrayList<>();
        List<Term> tieBreakers = new ArrayList<>();
        for (int part = 0; part < key.size(); part++) {
            Column column = column(key.get(part));
            String ref = ref(column.name());
            boolean looseText = column.type() == ColumnType.TEXT && !unique;
            // A query does not tell an enum from text.
            terms.add(new Term(part, looseText || MysqlTypes.isEnumerated(column) ? "CONCAT(" + ref + ")" : ref));
            if (looseText) {
                tieBreakers.add(new Term(part, bytes(ref)));
            }
        }
        terms.addAll(tieBreakers);
        return terms;
    }

    private static String joined(List<String> parts, String operator, String ifNone) {
        return parts.isEmpty() ? ifNone : "(" + String.join(operator, parts) + ")";
    }

    private final class Conditions implements Filter.Renderer<String> {
        @Override
        public String condition(String field, Filter.Op op, List<String> values) {
            String left = ref(field);
            if (op == Filter.Op.LIKE) {
                return left + " LIKE " + MysqlSql.text(values.get(0));
            }
            List<String> literals = values.stream()
                    .map(value -> MysqlLiterals.of(column(field), value))
                    .toList();
            return switch (op) {
                case EQ, LIKE -> left + " = " + literals.get(0);
                case NE -> left + " <> " + literals.get(0);
                case LT -> left + " < " + literals.get(0);
                case LE -> left + " <= " + literals.get(0);
                case GT -> left + " > " + literals.get(0);
                case GE -> left + " >= " + literals.get(0);
                case IN -> values.isEmpty() ? "FALSE" : left + " IN " + joined(literals, ", ", "");
                case NOT_IN -> values.isEmpty() ? "TRUE" : left + " NOT IN " + joined(literals, ", ", "");
                case BETWEEN -> left + " BETWEEN " + literals.get(0) + " AND " + literals.get(1);
                // IS NULL would also hold for a zero date.
                case IS_NULL -> left + " <=> NULL";
                case NOT_NULL -> left + " IS NOT NULL";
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
    }
}
