package dev.tidemark.capture.postgres;

import dev.tidemark.capture.basetable.ViewStructure;
import dev.tidemark.capture.basetable.ViewStructure.ColumnOrigin;
import dev.tidemark.capture.basetable.ViewStructure.ForeignKey;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Origin;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.postgresql.PGResultSetMetaData;

/** Finds the tables under a view or query, their foreign keys, and the columns that its key comes from. */
public final class PostgresViewTracer {

    private static final String FOREIGN_KEYS = """
            SELECT conname, child, c.attname, format('%s.%I', r.relnamespace::regnamespace, r.relname), p.attname
            FROM pg_constraint
            JOIN pg_class t ON t.oid = conrelid
            JOIN pg_class r ON r.oid = confrelid
            CROSS JOIN format('%s.%I', t.relnamespace::regnamespace, t.relname) child
            CROSS JOIN unnest(conkey, confkey) pair(of_child, of_parent)
            JOIN pg_attribute c ON (c.attrelid, c.attnum) = (conrelid, of_child)
            JOIN pg_attribute p ON (p.attrelid, p.attnum) = (confrelid, of_parent)
            WHERE contype = 'f' AND child = ANY (?::text[])
            ORDER BY child, conname""";

    private static final String RELATION = """
            SELECT format('%s.%I', relnamespace::regnamespace, relname),
                   CASE WHEN relkind = 'v' THEN rtrim(pg_get_viewdef(c.oid), ';') ELSE '' END
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = ? AND relname = ?""";

    private PostgresViewTracer() {}

    public static ViewStructure of(PostgresSource source, Origin origin, List<String> key) {
        try (PostgresSnapshot snapshot = source.snapshot(origin, new Cancellation())) {
            List<String> tables = ViewDependencies.of(snapshot).tables();
            return snapshot.call(connection -> {
                Map<String, ColumnOrigin> origins = new HashMap<>();
                for (String column : key) {
                    trace(connection, snapshot.from(List.of()), column).ifPresent(found -> origins.put(column, found));
                }
                List<List<String>> rows = PostgresSql.list(
                        connection,
                        FOREIGN_KEYS,
                        (row, number) -> List.of(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getString(4),
                                row.getString(5)),
                        (Object) tables.toArray(String[]::new));
                return new ViewStructure(tables, origins, ForeignKey.of(rows));
            });
        }
    }

    /** The server names the origin of a result's column through joins and subqueries, but stops at a view. */
    private static Optional<ColumnOrigin> trace(Connection connection, String from, String column) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            PGResultSetMetaData result = statement
                    .executeQuery("SELECT t." + PostgresSql.identifier(column) + " FROM " + from + " t LIMIT 0")
                    .getMetaData()
                    .unwrap(PGResultSetMetaData.class);
            String baseColumn = result.getBaseColumnName(1);
            if (baseColumn.isEmpty()) {
                return Optional.empty();
            }
            Map.Entry<String, String> relation = PostgresSql.list(
                            connection,
                            RELATION,
                            (row, number) -> Map.entry(row.getString(1), row.getString(2)),
                            result.getBaseSchemaName(1),
                            result.getBaseTableName(1))
                    .get(0);
            String viewQuery = relation.getValue();
            return viewQuery.isEmpty()
                    ? Optional.of(new ColumnOrigin(relation.getKey(), baseColumn))
                    : trace(connection, "(" + viewQuery + ")", baseColumn);
        }
    }
}
