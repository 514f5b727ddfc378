package dev.tidemark.capture.compare.postgres;

import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Optional;

/**
 * A moment in the life of a table. Between two moments of one era, a row can change only by being written, and each
 * transaction has an id of its own.
 *
 * @param era a digest of everything that could break that rule
 */
public record TableEra(String era, TxSnapshot snapshot) {
    /** A row has only 32 bits of its writer's id, which tell its age for twice this many transactions. */
    private static final long MOST_TRANSACTIONS = 1L << 30;

    /** The SQLSTATE classes of a server that lacks a function below, or keeps it from our role. */
    private static final String REFUSED = "(42|0A)...";

    /**
     * No row comes for a table that has no such eras. The catalogue's own xmins also show a change that was undone.
     *
     * <p>A restore or a failover gives out transaction ids again, and has another start time. So does a crash of one
     * backend, which keeps the start time but resets the statistics.
     */
    private static final String NOW = """
            WITH RECURSIVE root AS (SELECT ?::int8::oid AS oid),
            part (oid, attached) AS (
                SELECT oid, '' FROM root
                UNION ALL
                SELECT inhrelid, i.xmin::text FROM part JOIN pg_inherits i ON inhparent = part.oid),
            storage AS (
                SELECT c.*, attached FROM part, LATERAL (SELECT * FROM pg_class WHERE oid = part.oid OFFSET 0) c),
            attribute AS (
                SELECT attnum, attname, atttypid, attgenerated, xmin::text AS version FROM pg_attribute
                WHERE attrelid = (TABLE root) AND attnum > 0 AND NOT attisdropped),
            type (oid, typtype, typoutput, within) AS (
                SELECT 0::oid, 'd'::"char", 0::oid, atttypid FROM attribute
                UNION
                SELECT t.oid, t.typtype, t.typoutput::oid,
                       CASE WHEN t.typtype = 'd' THEN t.typbasetype WHEN t.typinput = 'array_in'::regproc THEN t.typelem END
                FROM type, LATERAL (SELECT * FROM pg_type WHERE oid = type.within OFFSET 0) t)
            SELECT encode(sha256(convert_to(json_build_array(
                       pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time(), current_setting('lc_monetary'),
                       (SELECT oid || ' ' || xmin FROM pg_database WHERE datname = current_database()),
                       ARRAY(SELECT oid || ' ' || xmin FROM pg_extension ORDER BY oid),
                       ARRAY(SELECT concat_ws(' ', oid, relfilenode, attached) FROM storage ORDER BY oid),
                       ARRAY(SELECT a::text FROM attribute a ORDER BY attnum),
                       ARRAY(SELECT concat_ws(' ', oid, xmin, enumlabel) FROM pg_enum
                             WHERE enumtypid IN (SELECT oid FROM type) ORDER BY oid))::text, 'UTF8')), 'hex'),
                   pg_current_snapshot()::text
            WHERE NOT pg_is_in_recovery()
              -- A grant on columns does not cover xmin.
              AND has_table_privilege((TABLE root), 'SELECT')
              -- The rows lie in this server's heap, and the primary key holds for all of them.
              AND (SELECT bool_and((relkind = 'p' OR relkind = 'r' AND relam = (SELECT oid FROM pg_am WHERE amname = 'heap'))
                                   AND (relispartition OR attached = '')) FROM storage)
              AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = 'pg_catalog'::regnamespace
                              AND relname IN ('pg_dist_partition', 'gp_distribution_policy', 'pg_yb_catalog_version'))
              -- No value is computed on reading, or printed with the help of a catalogue that is not in the digest.
              AND NOT EXISTS (SELECT FROM attribute WHERE attgenerated = 'v')
              AND NOT EXISTS (
                  SELECT FROM type
                  WHERE within IS NULL AND typtype <> 'e' AND NOT (typtype IN ('r', 'm') AND oid < 16384)
                    AND oid <> ALL ('{date,timestamp,timestamptz,interval,money}'::regtype[])
                    AND (SELECT provolatile FROM pg_proc WHERE oid = typoutput) <> 'i')""";

    /** As of the connection's snapshot. */
    static Optional<TableEra> of(Connection connection, long table) throws SQLException {
        Savepoint before = connection.setSavepoint();
        Optional<TableEra> found = Optional.empty();
        try {
            found = PostgresSql.list(
                            connection,
                            NOW,
                            (row, n) -> new TableEra(row.getString(1), TxSnapshot.parse(row.getString(2))),
                            table)
                    .stream()
                    .findFirst();
        } catch (SQLException e) {
            if (!String.valueOf(e.getSQLState()).matches(REFUSED)) {
                throw e;
            }
            connection.rollback(before);
        }
        connection.releaseSavepoint(before);
        return found;
    }

    /** Whether a row's xmin tells now if it was written since the earlier moment. */
    public boolean follows(TableEra earlier) {
        return era.equals(earlier.era)
                && snapshot.covers(earlier.snapshot)
                && snapshot.xmax() - earlier.snapshot.xmin() < MOST_TRANSACTIONS;
    }

    /**
     * The condition that the row t may have been written since. It goes back to the oldest open transaction, since a
     * snapshot does not list subtransactions. A frozen row keeps its xmin, and at worst looks new after a wraparound.
     */
    String writtenSince() {
        return "age(t.xmin) <= (SELECT age('%d'::xid8::xid)) AND age(t.xmin) >= 0".formatted(snapshot.xmin());
    }
}
