package dev.tidemark.capture.postgres;

import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The transactions that keep a table from being altered. Whoever waits for a lock has all later writers queue
 * behind it, so we first watch who holds the tables, and ask for the lock only if nobody holds them for long.
 */
public final class LockHolders {

    private static final int NAMED = 3;

    /** A vacuum of the first table is no obstacle: the DDL waits for that with a lock that holds up no writer. */
    private static final String HOLDERS = """
            SELECT l.virtualtransaction, l.blocks,
                   CASE WHEN l.pid IS NULL THEN 'a prepared transaction'
                        ELSE concat('the transaction of process ', l.pid, ' (', concat_ws(', ',
                             coalesce('user ' || a.usename, a.backend_type, 'autovacuum'),
                             'application ' || nullif(a.application_name, ''),
                             'open since ' || date_trunc('second', a.xact_start)), ')') END
            FROM (SELECT virtualtransaction, pid, bool_or(mode <> 'ShareUpdateExclusiveLock' OR relation <> ids[1]) AS blocks
                  FROM pg_locks, (SELECT {tables} OFFSET 0) tables(ids)
                  WHERE granted AND relation = ANY (ids) AND pid IS DISTINCT FROM pg_backend_pid()
                    AND ({readersToo} OR mode NOT IN ('AccessShareLock', 'RowShareLock'))
                    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                  GROUP BY 1, 2) l
            LEFT JOIN pg_stat_activity a ON a.pid = l.pid
            ORDER BY a.xact_start, l.pid""";

    private static final String WRITERS =
            TableOids.query(Statements.fill(HOLDERS, Map.of("tables", "{members}", "readersToo", "false")));

    private record Holder(String transaction, boolean blocks, String description) {}

    private final Connection connection;
    private final String query;
    private final Object[] parameters;

    private LockHolders(Connection connection, String query, Object... parameters) {
        this.connection = connection;
        this.query = query;
        this.parameters = parameters;
    }

    /** Those who write to the table or its partitions, which making a trigger waits for. */
    public static LockHolders writing(Connection connection, String table) {
        return new LockHolders(connection, WRITERS, table);
    }

    /** @param tables SQL for an array of oids. Dropping a trigger or setting a replica identity waits for their readers too */
    public static LockHolders using(Connection connection, String tables) {
        return new LockHolders(connection, Statements.fill(HOLDERS, Map.of("tables", tables, "readersToo", "true")));
    }

    /** Names those that hold a table now and still do after this long; empty if there are none. */
    public Optional<String> lasting(Duration wait) throws SQLException {
        Set<String> earlier = holders().stream()
                .filter(Holder::blocks)
                .map(Holder::transaction)
                .collect(Collectors.toSet());
        if (earlier.isEmpty()) {
            return Optional.empty();
        }
        Statements.execute(connection, "SELECT pg_sleep(" + wait.toMillis() + " / 1000.0)");
        return named(holders().stream().filter(holder -> earlier.contains(holder.transaction())));
    }

    /** Names whoever holds a table now. */
    public String present() throws SQLException {
        return named(holders().stream()).orElse("other transactions");
    }

    private List<Holder> holders() throws SQLException {
        return PostgresSql.list(
                connection,
                query,
                (row, number) -> new Holder(row.getString(1), row.getBoolean(2), row.getString(3)),
                parameters);
    }

    private static Optional<String> named(Stream<Holder> holders) {
        return holders.limit(NAMED).map(Holder::description).reduce((some, next) -> some + " and by " + next);
    }
}
