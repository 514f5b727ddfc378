package dev.tidemark.capture.trigger.postgres.retention;

import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.postgres.position.PostgresGapCheck;
import dev.tidemark.capture.trigger.postgres.schema.CaptureDdl;
import dev.tidemark.capture.trigger.postgres.schema.GapReason;
import dev.tidemark.capture.trigger.postgres.schema.PostgresLogName;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps one log small: removes what every hold has seen, and gives up on holds that are past saving. */
public final class LogPruner {

    private static final int ROWS_A_TRANSACTION = 100_000;
    /** A row's header, line pointer, transaction id and time. */
    private static final int SMALLEST_ROW_BYTES = 44;

    /** The row with transaction id 0 is never pruned, so a log without it was emptied by somebody else. */
    private static final String SOUNDNESS = """
            SELECT source_table, origin IS DISTINCT FROM {origin}, NOT EXISTS (SELECT FROM {log} WHERE xid = '0')
            FROM tidemark_capture.change_log WHERE name = '{name}'""";

    private static final String START_AFRESH = """
            DELETE FROM {log};
            DELETE FROM tidemark_capture.gap WHERE log = '{name}';
            INSERT INTO {log} (xid, changed_at) VALUES ('0', now());
            UPDATE tidemark_capture.change_log SET origin = {origin}, pruned = pg_current_snapshot() WHERE name = '{name}'""";

    private static final String LIVE_HOLDS = """
            SELECT load, seen, keep_from, log_limit, source_table,
                   (SELECT reason FROM tidemark_capture.gap
                    WHERE log = '{name}' AND since IS NULL AND NOT pg_visible_in_snapshot(xid, seen) LIMIT 1)
            FROM tidemark_capture.hold JOIN tidemark_capture.change_log ON name = log
            WHERE log = '{name}' AND lost IS NULL""";

    /** Only if the subscriber has not read on meanwhile. */
    private static final String UNMOVED = " WHERE log = '{name}' AND load = ? AND seen::text = ?";

    /** The mark is read by the statement that deletes. One who finds another at work leaves it to them. */
    private static final String DELETE = """
            DELETE FROM {from} WHERE ctid = ANY (ARRAY(
              WITH mark AS MATERIALIZED (
                SELECT pruned FROM tidemark_capture.change_log
                WHERE name = '{name}' AND pg_try_advisory_xact_lock(hashtextextended('{log}', 0)))
              SELECT ctid FROM {from}
              WHERE {own} AND xid < (SELECT pg_snapshot_xmax(pruned) FROM mark)
                AND pg_visible_in_snapshot(xid, (SELECT pruned FROM mark))
              LIMIT {rows}))""";

    private record Live(
            UUID load,
            TxSnapshot seen,
            TxSnapshot keepFrom,
            long limit,
            String table,
            @Nullable String gap) {}

    private record Soundness(String table, boolean moved, boolean emptied) {}

    private final Connection connection;
    private final PostgresLogName log;

    public LogPruner(Connection connection, PostgresLogName log) {
        this.connection = connection;
        this.log = log;
    }

    public boolean logExists() throws SQLException {
        return Statements.exists(connection, log.fill("SELECT WHERE to_regclass('{log}') IS NOT NULL"));
    }

    public void prune() throws SQLException {
        judgeHolds();
        CaptureDdl.locked(connection, locked -> {
            startAfreshIfUnsound();
            return moveMark();
        });
        deleteFrom(log.table(), "xid > '0'");
        deleteFrom("tidemark_capture.gap", log.fill("log = '{name}'"));
    }

    /** Under {@link CaptureDdl#LOCK}. A log that is new, emptied or from another database serves no earlier hold. */
    public void startAfreshIfUnsound() throws SQLException {
        for (Soundness found : PostgresSql.list(
                connection,
                log.fill(SOUNDNESS),
                (row, number) -> new Soundness(row.getString(1), row.getBoolean(2), row.getBoolean(3)))) {
            if (found.moved() || found.emptied()) {
                String reason = found.emptied() ? PostgresGapCheck.emptied(found.table()) : PostgresGapCheck.MOVED;
                Statements.update(
                        connection,
                        log.fill("UPDATE tidemark_capture.hold SET lost = ? WHERE log = '{name}' AND lost IS NULL"),
                        reason);
                Statements.execute(connection, log.fill(START_AFRESH));
            }
        }
    }

    /** The rows that a snapshot has not seen, counted up to one more than {@code most}. */
    public long rowsAfter(TxSnapshot snapshot, long most) throws SQLException {
        return Statements.number(
                connection,
                "SELECT count(*) FROM (SELECT FROM " + log.table() + " WHERE " + snapshot.until(TxSnapshot.LAST)
                        + " LIMIT " + (Math.min(most, Long.MAX_VALUE - 1) + 1) + ") counted");
    }

    public long bytes() throws SQLException {
        return Statements.number(connection, log.fill("SELECT pg_total_relation_size('{log}')"));
    }

    private void judgeHolds() throws SQLException {
        long mostRows = bytes() / SMALLEST_ROW_BYTES;
        for (Live hold : liveHolds()) {
            if (hold.gap() != null) {
                lose(hold, GapReason.valueOf(hold.gap()).explain(hold.table()));
            } else if (mostRows > hold.limit() && rowsAfter(hold.keepFrom(), hold.limit()) > hold.limit()) {
                enforceLimit(hold);
            }
        }
    }

    /** What is kept only for a REPEAT goes first. */
    private void enforceLimit(Live hold) throws SQLException {
        if (rowsAfter(hold.seen(), hold.limit()) > hold.limit()) {
            lose(hold, TriggerProblems.overLimit(hold.table(), hold.limit()));
        } else {
            write(
                    "UPDATE tidemark_capture.hold SET keep_from = seen" + UNMOVED,
                    hold.load(),
                    hold.seen().toString());
        }
    }

    private void lose(Live hold, String reason) throws SQLException {
        write(
                "UPDATE tidemark_capture.hold SET lost = ?" + UNMOVED,
                reason,
                hold.load(),
                hold.seen().toString());
    }

    /** The mark moves only past rows that exist, so the log reaches back as far as it can. */
    private int moveMark() throws SQLException {
        TxSnapshot now = TxSnapshot.parse(
                Statements.strings(connection, "SELECT pg_current_snapshot()").get(0));
        TxSnapshot oldest = liveHolds().stream()
                .map(Live::keepFrom)
                .min(TxSnapshot.OLDEST_FIRST)
                .orElse(now);
        List<String> marks = Statements.strings(
                connection, log.fill("SELECT pruned FROM tidemark_capture.change_log WHERE name = '{name}'"));
        if (marks.isEmpty() || !oldest.covers(TxSnapshot.parse(marks.get(0)))) {
            return 0;
        }
        String move = """
                UPDATE tidemark_capture.change_log SET pruned = ?::pg_snapshot
                WHERE name = '{name}' AND (EXISTS (SELECT FROM {log} WHERE xid > '0' AND {seen})
                                        OR EXISTS (SELECT FROM tidemark_capture.gap WHERE log = '{name}' AND {seen}))""";
        return Statements.update(connection, log.fill(move, Map.of("seen", oldest.seen())), oldest.toString());
    }

    private void deleteFrom(String table, String own) throws SQLException {
        String delete = log.fill(DELETE, Map.of("from", table, "own", own, "rows", String.valueOf(ROWS_A_TRANSACTION)));
        int deleted;
        do {
            deleted = Statements.transaction(connection, deleting -> Statements.update(deleting, delete));
        } while (deleted == ROWS_A_TRANSACTION);
    }

    private List<Live> liveHolds() throws SQLException {
        return PostgresSql.list(
                connection,
                log.fill(LIVE_HOLDS),
                (row, number) -> new Live(
                        row.getObject(1, UUID.class),
                        TxSnapshot.parse(row.getString(2)),
                        TxSnapshot.parse(row.getString(3)),
                        row.getLong(4),
                        row.getString(5),
                        row.getString(6)));
    }

    private void write(String template, Object... parameters) throws SQLException {
        Statements.transaction(connection, writing -> Statements.update(writing, log.fill(template), parameters));
    }
}
