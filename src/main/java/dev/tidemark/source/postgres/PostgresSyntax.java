package dev.tidemark.source.postgres;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.jdbc.SqlSyntax;
import java.util.List;
import java.util.stream.Collectors;

/** Where PostgreSQL's SELECT is not the standard's. */
final class PostgresSyntax implements SqlSyntax {
    @Override
    public String identifier(String name) {
        return PostgresSql.identifier(name);
    }

    @Override
    public String text(String value) {
        return PostgresSql.text(value);
    }

    @Override
    public String literal(Column column, String value) {
        return PostgresLiterals.of(column, value);
    }

    /** A domain over an enum has no operators. Indexes see through the cast. */
    @Override
    public String operand(Column column, String ref) {
        return PostgresLiterals.isNamedType(column)
                ? ref + "::" + PostgresLiterals.unbounded(column.sourceType())
                : ref;
    }

    /** A constant of the type name[] would bring the collation "C", and compare otherwise than its column sorts. */
    @Override
    public String againstLiteral(Column column, String ref) {
        return operand(column, ref) + (column.sourceType().equals("name[]") ? "::text[]" : "");
    }

    @Override
    public String likeOperand(Column column, String ref) {
        return !column.array() && (PostgresTypes.isString(column) || column.has(ColumnTrait.CHARACTERS))
                ? ref
                : ref + "::text";
    }

    /** IS NULL would also hold for a composite value whose fields are all NULL. */
    @Override
    public String isNull(String ref) {
        return ref + " IS NOT DISTINCT FROM NULL";
    }

    @Override
    public String isNotNull(String ref) {
        return ref + " IS DISTINCT FROM NULL";
    }

    /** An index serves a comparison of rows, and not one that is spelt out. */
    @Override
    public String compareKey(Alias alias, List<String> key, String operator, List<String> literals) {
        String left = key.stream()
                .map(part -> againstLiteral(alias.column(part), alias.ref(part)))
                .collect(Collectors.joining(", "));
        return "(" + left + ") " + operator + " (" + String.join(", ", literals) + ")";
    }
}
