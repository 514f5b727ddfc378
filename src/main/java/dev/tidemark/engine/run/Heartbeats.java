package dev.tidemark.engine.run;

import dev.tidemark.definition.subscription.SubscriptionId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Tells which live runs have an instance behind them. It uses the database's clock, which all instances share. */
@Repository
public class Heartbeats {
    static final String LIVE = "status IN ('PREPARING', 'RUNNING')";
    private static final String STALE = LIVE + " AND heartbeat_at < now() - ? * interval '1 millisecond'";

    private final JdbcClient state;
    private final long takeoverMillis;

    Heartbeats(JdbcClient state, RunSettings settings) {
        this.state = state;
        takeoverMillis = settings.takeoverAfter().toMillis();
    }

    /** Returns the leases that still hold. A run that is being written is skipped, so that it delays no other. So is one that was given up. */
    public Set<RunLease> beat(List<RunLease> leases) {
        return Set.copyOf(state.sql("""
                        WITH held AS (
                            SELECT * FROM run WHERE (id, attempt) IN (SELECT * FROM unnest(?, ?)) AND %s
                        ), beaten AS (
                            UPDATE run SET heartbeat_at = now()
                            WHERE id IN (SELECT id FROM run WHERE id IN (SELECT id FROM held) FOR NO KEY UPDATE SKIP LOCKED)
                              AND heartbeat_at <> '-infinity'
                        )
                        SELECT entity, subscriber, id, number, attempt FROM held""".formatted(LIVE))
                .param(leases.stream().mapToLong(RunLease::runId).toArray())
                .param(leases.stream().mapToInt(RunLease::attempt).toArray())
                .query((row, index) -> leaseOf(row))
                .list());
    }

    /** For whoever holds the run's lock, and so keeps {@link #beat} from it. */
    public void beatLocked(long runId) {
        state.sql("UPDATE run SET heartbeat_at = clock_timestamp() WHERE id = ?")
                .param(runId)
                .update();
    }

    /** Lets another instance take the run at once. */
    public void giveUp(RunLease lease) {
        state.sql("UPDATE run SET heartbeat_at = '-infinity' WHERE id = ? AND attempt = ?")
                .params(lease.runId(), lease.attempt())
                .update();
    }

    public List<RunLease> stale() {
        return state.sql("SELECT entity, subscriber, id, number, attempt FROM run WHERE " + STALE + " ORDER BY id")
                .param(takeoverMillis)
                .query((row, index) -> leaseOf(row))
                .list();
    }

    public boolean isStale(long runId) {
        return state.sql("SELECT EXISTS (SELECT FROM run WHERE id = ? AND " + STALE + ")")
                .params(runId, takeoverMillis)
                .query(Boolean.class)
                .single();
    }

    /**
     * Ends the sessions of instances that went silent while they held a subscription or a run. The server's own idle
     * timeout is slower, and does not cover a client that stops in the middle of a batch or a COPY.
     */
    public void endSilentSessions() {
        state.sql("""
                        SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity a
                        WHERE (datname, usename, application_name)
                              = (current_database(), session_user, current_setting('application_name'))
                          AND wait_event_type = 'Client' AND state_change < now() - ? * interval '1 millisecond'
                          AND pid IN (
                              SELECT pid FROM pg_locks
                              WHERE relation IN ('subscription'::regclass, 'run'::regclass) AND mode <> 'AccessShareLock')""").param(takeoverMillis).query(Long.class).single();
    }

    /** Makes the caller's transaction give up on a lock after a second. */
    public void limitLockWaits() {
        state.sql("SET LOCAL lock_timeout = '1s'").update();
    }

    private static RunLease leaseOf(ResultSet row) throws SQLException {
        return new RunLease(
                new SubscriptionId(row.getString(1), row.getString(2)), row.getLong(3), row.getLong(4), row.getInt(5));
    }
}
