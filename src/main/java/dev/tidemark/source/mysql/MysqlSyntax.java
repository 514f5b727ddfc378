package dev.tidemark.source.mysql;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.jdbc.SqlSyntax;
import java.util.ArrayList;
import java.util.List;

/** Where MySQL's SELECT is not the standard's. */
final class MysqlSyntax implements SqlSyntax {
    @Override
    public String identifier(String name) {
        return MysqlSql.identifier(name);
    }

    @Override
    public String text(String value) {
        return MysqlSql.text(value);
    }

    @Override
    public String literal(Column column, String value) {
        return MysqlLiterals.of(column, value);
    }

    /** IS NULL would also hold for a zero date. */
    @Override
    public String isNull(String ref) {
        return ref + " <=> NULL";
    }

    @Override
    public String limit(int rows) {
        return "LIMIT " + rows;
    }

    /**
     * A primary key is unique under its collation, and its index gives the order. Any other key may hold both 'a' and
     * 'A', so bytes decide last.
     */
    @Override
    public List<SortTerm> sortTerms(Alias alias, List<String> key) {
        List<String> primaryKey = alias.relation().primaryKey();
        boolean unique = !primaryKey.isEmpty() && key.containsAll(primaryKey);
        List<SortTerm> terms = new ArrayList<>();
        List<SortTerm> tieBreakers = new ArrayList<>();
        for (int part = 0; part < key.size(); part++) {
            Column column = alias.column(key.get(part));
            String ref = alias.ref(column.name());
            boolean looseText = column.type() == ColumnType.TEXT && !unique;
            // A query does not tell an enum from text.
            terms.add(new SortTerm(part, looseText || MysqlTypes.isEnumerated(column) ? "CONCAT(" + ref + ")" : ref));
            if (looseText) {
                tieBreakers.add(new SortTerm(part, MysqlSql.bytes(ref)));
            }
        }
        terms.addAll(tieBreakers);
        return terms;
    }
}
