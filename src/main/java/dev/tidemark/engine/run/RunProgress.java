package dev.tidemark.engine.run;

import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * What a live run's record is asked for with every package, in plain JDBC. Loading the whole {@link Run} each time took a
 * tenth of a load's processor time. A transaction that calls this must not hold that entity.
 */
@Repository
public class RunProgress {
    private static final String HELD = " WHERE id = ? AND attempt = ? AND " + Heartbeats.LIVE;

    private final JdbcClient state;

    RunProgress(JdbcClient state) {
        this.state = state;
    }

    /** Locks the run for the caller's transaction, unless the lease has lapsed. */
    public void lock(RunLease lease) {
        if (state.sql("SELECT id FROM run" + HELD + " FOR NO KEY UPDATE")
                .params(lease.runId(), lease.attempt())
                .query((row, index) -> row.getLong(1))
                .list()
                .isEmpty()) {
            throw new RunLease.Lapsed();
        }
    }

    /** Locks the run likewise and counts a package. Returns that package's number. */
    public int add(RunLease lease, PackageTally tally) {
        return state.sql("UPDATE run SET packages = packages + 1, row_count = row_count + ?, deletes = deletes + ?,"
                        + " bytes = bytes + ?" + HELD + " RETURNING packages")
                .params(tally.rows(), tally.deletes(), tally.bytes(), lease.runId(), lease.attempt())
                .query((row, index) -> row.getInt(1))
                .optional()
                .orElseThrow(RunLease.Lapsed::new);
    }

    /** Empty once the run has ended or is gone. */
    Optional<Integer> packagesIfLive(RunView run) {
        // After a restore, another run may have this id.
        return state.sql("SELECT packages FROM run WHERE (id, entity, subscriber, number) = (?, ?, ?, ?) AND "
                        + Heartbeats.LIVE)
                .params(run.id(), run.entity(), run.subscriber(), run.number())
                .query((row, index) -> row.getInt(1))
                .optional();
    }
}
