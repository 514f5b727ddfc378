package dev.tidemark.capture.log.postgres.server;

import dev.tidemark.capture.postgres.Statements;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The one slot of a connection. It has the name of the journal, as the publication has. */
public record ReplicationSlot(String name) {
    /** Positions mean something only on one timeline of one cluster, and a slot cannot read past a dropped publication. */
    static final String ORIGIN = """
        (SELECT concat_ws('/', (SELECT system_identifier FROM pg_control_system()), left(pg_walfile_name(pg_current_wal_lsn()), 8),
                          (SELECT oid FROM pg_database WHERE datname = current_database()), oid)
         FROM pg_publication WHERE pubname = '{name}')""";

    private static final String FAULT = """
        SELECT CASE
            WHEN slot_name IS NULL THEN 'was dropped, or the server failed over without it'
            WHEN wal_status = 'lost' THEN 'was invalidated by the server, as when it falls behind by max_slot_wal_keep_size'
            WHEN database <> current_database() OR (confirmed_flush_lsn - '0/0' <= position) IS NOT TRUE
                THEN 'was read or made anew by somebody else, or the state database has gone back'
            WHEN pg_current_wal_flush_lsn() - '0/0' < position THEN 'is on a server that has gone back to an earlier state'
            ELSE '' END
        FROM (SELECT ?::bigint) journal(position) LEFT JOIN pg_replication_slots ON slot_name = ?""";

    /** A server before version 17 does not tell since when a slot is unused. */
    private static final String ABANDONED = """
        SELECT slot_name FROM pg_replication_slots s
        WHERE starts_with(slot_name, ?) AND database = current_database() AND NOT active
          AND (wal_status = 'lost' OR (to_jsonb(s) ->> 'inactive_since')::timestamptz < now() - make_interval(secs => ?))""";

    /** Of another installation's slots, those that no longer keep its changes, or that nobody has read for this long. */
    public static List<ReplicationSlot> abandoned(Connection connection, String prefix, Duration silence)
            throws SQLException {
        return Statements.strings(connection, ABANDONED, prefix, silence.toSeconds()).stream()
                .map(ReplicationSlot::new)
                .toList();
    }

    /** Which log the slot would read now; empty while there is no publication. */
    public Optional<String> origin(Connection connection) throws SQLException {
        return Optional.ofNullable(Statements.strings(connection, "SELECT " + ORIGIN.replace("{name}", name))
                .get(0));
    }

    /** Why the slot cannot give every commit from the position on; empty if it can. */
    public Optional<String> fault(Connection connection, long position) throws SQLException {
        String fault = Statements.strings(connection, FAULT, position, name).get(0);
        return fault.isEmpty() ? Optional.empty() : Optional.of("The replication slot " + name + " " + fault + ".");
    }

    /** Ends the session of an earlier reader, which the server may take a minute to find dead or stalled. */
    public void free(Connection connection) throws SQLException {
        Statements.strings(
                connection,
                "SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE slot_name = ? AND active",
                name);
    }

    /** Fails while a session uses it. */
    public void drop(Connection connection) throws SQLException {
        Statements.strings(
                connection,
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?",
                name);
    }
}
