package dev.tidemark.source.mysql;

import dev.tidemark.rows.Column;
import dev.tidemark.source.Dependencies;
import dev.tidemark.source.Dependencies.Dependency;
import dev.tidemark.source.Lineage;
import dev.tidemark.source.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** MySQL gives a column no identity. What it can show is the SQL of views, and the order of the columns under them. */
final class MysqlLineage {
    private static final String NAMED =
            "(LOWER(TABLE_SCHEMA) IN (%1$s) OR TABLE_SCHEMA = DATABASE()) AND LOWER(TABLE_NAME) IN (%1$s)";
    private static final String VIEWS =
            "SELECT CONCAT(TABLE_SCHEMA, '.', TABLE_NAME), VIEW_DEFINITION FROM information_schema.VIEWS WHERE "
                    + NAMED;
    private static final String COLUMNS =
            "SELECT CONCAT(TABLE_SCHEMA, '.', TABLE_NAME), COLUMN_NAME FROM information_schema.COLUMNS WHERE " + NAMED
                    + " ORDER BY ORDINAL_POSITION";

    private MysqlLineage() {}

    /** @param from the origin as a FROM item */
    static Lineage read(Connection connection, Relation relation, String from) throws SQLException {
        if (relation.kind() == Relation.Kind.TABLE) {
            return Lineage.ofNames(relation.columns());
        }
        String logic = Dependencies.of(from, words -> named(connection, words)).digest();
        return new Lineage(Column.names(relation.columns()), Map.of(), Map.of(), Map.of(), logic, false);
    }

    private static List<Dependency> named(Connection connection, Set<String> words) throws SQLException {
        String names = words.stream().map(MysqlSql::text).collect(Collectors.joining(", "));
        Map<String, String> views = MysqlSql.map(connection, VIEWS.formatted(names));
        Map<String, List<String>> columns = new HashMap<>();
        MysqlSql.list(
                        connection,
                        COLUMNS.formatted(names),
                        (row, number) -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(column -> columns.computeIfAbsent(column.getKey(), table -> new ArrayList<>())
                        .add(column.getValue()));
        return columns.entrySet().stream()
                .map(table -> new Dependency(table.getKey(), views.getOrDefault(table.getKey(), ""), table.getValue()))
                .toList();
    }
}
