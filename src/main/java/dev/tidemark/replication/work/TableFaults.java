package dev.tidemark.replication.work;

import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Source;

/** Tells a fault of one table, which must not hold up the others, from one that concerns them all. */
final class TableFaults {
    /** A table that fails in a way that may pass gets so many tries before a run goes on without it. */
    static final int TRIES = 3;

    private TableFaults() {}

    /** Gives the failure as the table's own fault, or else throws it. */
    static Problem blame(RuntimeException failure, Source source, ReplicationLease lease) {
        lease.cancellation().check();
        Problem problem = Failures.explain(failure);
        switch (problem.code()) {
            case STATE_UNAVAILABLE, TARGET_UNAVAILABLE, TOO_MANY_RUNS, SPILL_FULL, BACKLOG_FULL, INTERNAL_ERROR ->
                throw problem;
            case SOURCE_UNAVAILABLE -> source.ping();
            default -> {
                // Nothing points beyond the table.
            }
        }
        return problem;
    }

    static boolean isWorthRetrying(Problem problem) {
        return problem.code().retryable() && problem.code() != ProblemCode.PREPARE_TIMEOUT;
    }
}
