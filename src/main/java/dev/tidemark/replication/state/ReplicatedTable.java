package dev.tidemark.replication.state;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.TablePlan;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One table of a replication.
 *
 * @param plan the last one that was set up; null before the first
 * @param plannedFor what that plan was made from; null while the table is not set up as it should be
 * @param admittedColumns null before the first plan
 * @param reviewed whether an admin has vouched for its next setup: for columns that may hold masked values, and for
 *     taking over its target table
 * @param error why it cannot be read, or why it is held although new tables are included
 * @param fingerprint for a table without a key: a digest of the rows in its last run
 * @param sealedRun the last run of its subscription that belongs to a run of the replication
 * @param rows the records in those runs since its last load, that load included
 */
public record ReplicatedTable(
        String name,
        SubscriptionId subscription,
        Membership membership,
        @Nullable TablePlan plan,
        @Nullable String plannedFor,
        @Nullable List<String> admittedColumns,
        boolean reinit,
        boolean reviewed,
        @Nullable RunError error,
        @Nullable String fingerprint,
        long sealedRun,
        long rows) {

    /** The cause of a table that is held because its target table is another writer's. */
    public static final ProblemCode OCCUPIED = ProblemCode.CONFLICT;

    /** Whether a table that matches is read. */
    public enum Membership {
        INCLUDED,
        HELD,
        DROPPED
    }

    /** Whether only {@code admit} lets it in, whatever the definition says of new tables. */
    public boolean isHeldForCause() {
        return membership == Membership.HELD && error != null;
    }

    /** Whether it is held for what it may contain, and not only for its target. */
    public boolean isKeptBack() {
        return membership == Membership.HELD && (error == null || error.code() != OCCUPIED);
    }

    public boolean isReady() {
        return membership == Membership.INCLUDED && plannedFor != null;
    }

    /** The engine's remedies name routes for single tables, which the replication has in their place. */
    Problem explain(Problem problem) {
        String path = Replication.path(subscription.subscriber());
        return problem.code()
                .because(problem.detail()
                        .replace(subscription.path(), path)
                        .replace("/api/v1/entities/" + subscription.entity(), path));
    }

    public TablePlan readyPlan() {
        return Objects.requireNonNull(plan);
    }
}
