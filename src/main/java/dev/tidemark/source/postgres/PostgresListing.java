package dev.tidemark.source.postgres;

import dev.tidemark.source.ListedTable;
import dev.tidemark.source.Origin;
import java.sql.Array;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists a whole database with a few index look-ups for each table. */
final class PostgresListing {
    private static final String TABLES = """
        WITH RECURSIVE tree(root, id) AS (
          SELECT oid, oid FROM pg_class WHERE relkind = 'p' AND NOT relispartition
          UNION ALL SELECT root, inhrelid FROM tree JOIN pg_inherits ON inhparent = id)
        SELECT c.oid, n.nspname, c.relname, format('%I.%I', n.nspname, c.relname) AS sql, c.relkind,
               CASE WHEN has_schema_privilege(n.oid, 'USAGE') THEN a.readable END AS readable,
               concat_ws('/', c.oid, a.versions,
                         (SELECT sum(indexrelid::int8) FROM pg_index WHERE indrelid = c.oid AND indisunique AND indisvalid)) AS version,
               EXISTS (SELECT FROM pg_description
                       WHERE (objoid, classoid, objsubid) = (c.oid, 'pg_class'::regclass, 0)
                         AND starts_with(description, 'Kept by Tidemark')) AS mirror,
               c.oid::text || partitions.ids AS ids
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN (SELECT root, array_agg(id::text) AS ids FROM tree WHERE id <> root GROUP BY root) partitions ON root = c.oid, LATERAL (
          SELECT array_agg(attname::text ORDER BY attnum) FILTER (WHERE has_column_privilege(c.oid, attnum, 'SELECT')) AS readable,
                 sum(xmin::text::int8) AS versions
          FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) a
        WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT c.relispartition
          AND n.nspname !~ '^(pg_|information_schema$|tidemark_capture$)'
          AND c.relname !~ '^tidemark_(applied|heartbeats|change_runs|cycles|parameters|rows_[0-9a-f]{16}_[0-9a-f]{16})$'
        ORDER BY n.nspname, c.relname""";

    private static final String UNIQUE_KEYS = """
        SELECT ARRAY(SELECT attname::text FROM unnest(indkey[0:indnkeyatts - 1]) WITH ORDINALITY part(number, place)
                     JOIN pg_attribute ON (attrelid, attnum) = (indrelid, number) ORDER BY place)
        FROM pg_index
        WHERE indrelid = to_regclass(?) AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
        ORDER BY indexrelid""";

    private PostgresListing() {}

    static List<ListedTable> tables(Connection connection) throws SQLException {
        return PostgresSql.list(connection, TABLES, (row, number) -> {
            PostgresTable table = PostgresCatalog.table(row);
            List<String> readable = names(row.getArray("readable"));
            return new ListedTable(
                    table.sql(),
                    table.kind(),
                    readable,
                    row.getString("version") + "/" + readable.size(),
                    row.getBoolean("mirror"),
                    names(row.getArray("ids")));
        });
    }

    static List<List<String>> uniqueKeys(Connection connection, Origin.Table table) throws SQLException {
        return PostgresSql.list(connection, UNIQUE_KEYS, (row, number) -> names(row.getArray(1)), table.name());
    }

    private static List<String> names(@Nullable Array array) throws SQLException {
        return array == null ? List.of() : List.of((String[]) array.getArray());
    }
}
