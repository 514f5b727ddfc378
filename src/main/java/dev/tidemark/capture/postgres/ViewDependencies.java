package dev.tidemark.capture.postgres;

import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSql;
import java.util.List;

/**
 * What a view or query reads, at any depth, as told by the locks that planning it takes.
 *
 * @param tables without the partitions and children of those among them
 */
public record ViewDependencies(List<Long> views, List<String> tables) {

    private static final String LOCKED = """
            WITH locked AS (SELECT DISTINCT relation FROM pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384)
            SELECT c.oid, c.relkind = 'v', format('%s.%I', c.relnamespace::regnamespace, c.relname)
            FROM locked JOIN pg_class c ON c.oid = relation
            WHERE c.relkind IN ('r', 'p', 'f', 'm', 'v')
              AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid AND inhparent IN (TABLE locked))
            ORDER BY 3""";

    private record Locked(long oid, boolean view, String name) {}

    /** Of a snapshot that has read nothing else yet. */
    public static ViewDependencies of(PostgresSnapshot snapshot) {
        List<Locked> locked = snapshot.call(connection -> PostgresSql.list(
                connection, LOCKED, (row, number) -> new Locked(row.getLong(1), row.getBoolean(2), row.getString(3))));
        return new ViewDependencies(
                locked.stream().filter(Locked::view).map(Locked::oid).toList(),
                locked.stream().filter(one -> !one.view()).map(Locked::name).toList());
    }
}
