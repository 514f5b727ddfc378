package dev.tidemark.capture.pointer.postgres;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.pointer.dialect.PointerDialect;
import dev.tidemark.capture.pointer.dialect.SourceIdentity;
import dev.tidemark.capture.pointer.guard.OpenTransaction;
import dev.tidemark.capture.pointer.watermark.Zones;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.source.postgres.PostgresSql;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

@Component
class PostgresPointers implements PointerDialect {
    /**
     * Every transaction holds a lock on its own virtual id from its first moment, long before it has a real id, and
     * any role may see that. Left out: other databases; autovacuum, which has no user; and our own sessions, unless they
     * have written. Our targets work under another name. Prepared transactions come last, as a transaction is one
     * before it gives up its virtual id.
     */
    private static final String OPEN_TRANSACTIONS = """
            SELECT l.virtualxid AS id,
                   'pid ' || l.pid || coalesce(' (' || nullif(concat_ws(', ',
                       'user ' || a.usename,
                       'application ' || nullif(a.application_name, ''),
                       'open since ' || to_char(a.xact_start, 'YYYY-MM-DD"T"HH24:MI:SS"Z"')), '') || ')', '') AS holder
            FROM pg_locks l LEFT JOIN pg_stat_activity a ON a.pid = l.pid
            WHERE l.locktype = 'virtualxid' AND l.virtualxid = l.virtualtransaction AND l.pid <> pg_backend_pid()
              AND (a.pid IS NULL
                   OR a.datname = current_database() AND a.usesysid IS NOT NULL
                      AND (a.application_name IS DISTINCT FROM 'tidemark' OR a.backend_xid IS NOT NULL))
            UNION ALL
            SELECT 'prepared/' || transaction, format('prepared transaction %L (user %s)', gid, owner)
            FROM pg_prepared_xacts WHERE database = current_database()""";

    /**
     * GROUP BY would read the whole table. With an index on both columns, each step here jumps to the last entry of the
     * range before, so the cost grows with the number of ranges alone.
     */
    private static final String LAST_OF_EACH_RANGE = """
            WITH RECURSIVE tidemark_last (value, range) AS (
                (%1$s AND %2$s IS NOT NULL %3$s)
                UNION ALL
                SELECT earlier.* FROM tidemark_last, LATERAL (%1$s AND %2$s < tidemark_last.range %3$s) earlier)
            SELECT * FROM tidemark_last UNION ALL (%1$s AND %2$s IS NULL %3$s)""";

    @Override
    public boolean serves(Source source) {
        return source instanceof PostgresSource;
    }

    @Override
    public Optional<String> blindSpot(CapturedEntity entity, Relation relation) {
        if (relation.kind() == Relation.Kind.FOREIGN_TABLE) {
            return Optional.of("The guard is OFF: a foreign table is written on another server, whose transactions it"
                    + " cannot see. Connect to that server, or set delta.safetyUpper above the longest transaction.");
        }
        boolean standby = postgres(entity.source())
                .call(connection -> PostgresSql.list(
                                connection, "SELECT pg_is_in_recovery()", (row, number) -> row.getBoolean(1))
                        .get(0));
        return standby
                ? Optional.of("The guard is OFF: the source is a standby, which does not show the primary's"
                        + " transactions. Connect to the primary, or set delta.safetyUpper above the longest"
                        + " transaction plus the replication lag.")
                : Optional.empty();
    }

    @Override
    public List<OpenTransaction> openTransactions(CapturedEntity entity) {
        return postgres(entity.source())
                .call(connection -> PostgresSql.list(
                        connection,
                        OPEN_TRANSACTIONS,
                        (row, number) -> new OpenTransaction(row.getString("id"), row.getString("holder"))));
    }

    @Override
    public RowCursor largest(Snapshot view, String column, @Nullable String rangeBy, List<Filter> filters) {
        PostgresSnapshot snapshot = (PostgresSnapshot) view;
        Alias t = snapshot.alias("t");
        String value = t.ref(column);
        String rows = " FROM " + snapshot.from(filters) + " t WHERE " + t.matches(filters);
        if (rangeBy == null) {
            return snapshot.copy("SELECT max(" + value + ")" + rows, t.columns(List.of(column)));
        }
        String range = t.ref(rangeBy);
        String select = PostgresIndexes.startWith(snapshot, List.of(rangeBy, column))
                ? LAST_OF_EACH_RANGE.formatted(
                        "SELECT " + value + ", " + range + rows + " AND " + value + " IS NOT NULL",
                        range,
                        "ORDER BY " + range + " DESC, " + value + " DESC LIMIT 1")
                : "SELECT max(" + value + "), " + range + rows + " GROUP BY 2";
        return snapshot.copy(select, t.columns(List.of(column, rangeBy)));
    }

    @Override
    public SourceIdentity identity(Snapshot view, @Nullable String counted) {
        PostgresSnapshot snapshot = (PostgresSnapshot) view;
        return snapshot.call(connection -> PostgresOriginTables.identity(snapshot, counted));
    }

    @Override
    public ServerZone zone(Source source) {
        PostgresSource.DefaultZone zone = postgres(source).defaultZone();
        return new ServerZone(
                Zones.find(zone.name()).orElseThrow(() -> Zones.unknownOnServer(zone.name())),
                zone.certain() ? null : "That is the zone of the server's log; our role cannot see its sessions' own.");
    }

    @Override
    public boolean isIndexed(CapturedEntity entity, Relation relation, String column, List<Filter> range) {
        try (PostgresSnapshot snapshot = snapshot(entity)) {
            if (relation.kind() != Relation.Kind.TABLE && relation.kind() != Relation.Kind.MATERIALIZED_VIEW) {
                return PostgresIndexes.serve(snapshot, range);
            }
            String rangeBy = Delta.Pointer.of(entity).rangeBy();
            return PostgresIndexes.startWith(snapshot, rangeBy == null ? List.of(column) : List.of(rangeBy, column));
        }
    }

    @Override
    public List<String> lateValues(CapturedEntity entity, Relation relation) {
        try (PostgresSnapshot snapshot = snapshot(entity)) {
            return snapshot.call(connection -> PostgresLateValues.of(snapshot, Delta.Pointer.of(entity)));
        }
    }

    private static PostgresSnapshot snapshot(CapturedEntity entity) {
        return postgres(entity.source()).snapshot(entity.origin(), new Cancellation());
    }

    private static PostgresSource postgres(Source source) {
        return (PostgresSource) source;
    }
}
