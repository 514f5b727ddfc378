package dev.tidemark.capture.pointer.postgres;

import dev.tidemark.source.Filter;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Pattern;

/** Whether a pointer's range can be found without reading every row. */
final class PostgresIndexes {
    /** A partial index counts if it leaves out only NULLs. */
    private static final String STARTING_WITH = """
            SELECT 1
            FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am am ON am.oid = c.relam
            WHERE i.indrelid = ?::bigint::oid AND i.indisvalid AND am.amname IN ('btree', 'brin')
              AND (i.indpred IS NULL OR pg_get_expr(i.indpred, i.indrelid) ~ '^\\([^()]+ IS NOT NULL\\)$')
              AND NOT EXISTS (
                  SELECT FROM unnest(?::text[]) WITH ORDINALITY wanted (name, place)
                  LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[wanted.place - 1]
                  WHERE a.attname IS DISTINCT FROM wanted.name OR wanted.place > i.indnkeyatts
                     OR (wanted.place > 1 AND am.amname <> 'btree'))""";

    private static final Pattern RANGE_AS_FILTER = Pattern.compile("Filter: .* >= .* <= ");

    private PostgresIndexes() {}

    /** False for an origin that is no table. */
    static boolean startWith(PostgresSnapshot snapshot, List<String> columns) {
        return snapshot.table()
                .filter(table -> !snapshot.call(connection -> PostgresSql.list(
                                connection,
                                STARTING_WITH,
                                (row, number) -> number,
                                table.oid(),
                                columns.toArray(String[]::new)))
                        .isEmpty())
                .isPresent();
    }

    /** Only the planner knows what lies under a view. Kept from scanning, it filters only what no index serves. */
    static boolean serve(PostgresSnapshot snapshot, List<Filter> range) {
        String explain = "EXPLAIN SELECT FROM " + snapshot.from(range) + " t WHERE "
                + snapshot.alias("t").matches(range);
        return snapshot.call(connection -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.execute("SET LOCAL enable_seqscan = off");
                try (ResultSet plan = statement.executeQuery(explain)) {
                    while (plan.next()) {
                        if (RANGE_AS_FILTER.matcher(plan.getString(1)).find()) {
                            return false;
                        }
                    }
                    return true;
                }
            }
        });
    }
}
