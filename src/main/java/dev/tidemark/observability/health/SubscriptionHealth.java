package dev.tidemark.observability.health;

import dev.tidemark.capture.compare.LastComparison;
import dev.tidemark.definition.subscription.LastFailure;
import dev.tidemark.definition.subscription.LastSchemaChange;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.TargetView;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A subscription with what the person on call needs beside it.
 *
 * @param latestRun null before the first run
 * @param heldBy the transactions that kept the guard from clearing in the last delta; null if none did
 * @param runWarnings the warnings of the last complete load or delta
 * @param lastHeal null if no run on record has healed it
 * @param lastComparison null if it has never been compared with its source
 * @param log the change log in the source as upkeep last measured it; null for methods that have none
 */
public record SubscriptionHealth(
        Subscription subscription,
        UnconfirmedRuns backlog,
        @Nullable LatestRun latestRun,
        @Nullable String heldBy,
        List<String> runWarnings,
        @Nullable Heal lastHeal,
        @Nullable LastComparison lastComparison,
        @Nullable ChangeLogSize log,
        @Nullable TargetHealth target) {

    /** The complete runs that wait for an ack, and the size of their NDJSON. */
    public record UnconfirmedRuns(
            long runs, long rows, long bytes, @Nullable Instant since) {}

    public record LatestRun(
            long number,
            RunStatus status,
            long rows,
            @Nullable Long estimatedRows) {}

    /** A complete load that Tidemark began by itself. */
    public record Heal(long run, Instant at, String reason) {}

    public record ChangeLogSize(long rows, long bytes) {}

    /** @param error why the last attempt to apply a run failed */
    public record TargetHealth(
            TargetView.@Nullable Failure error, @Nullable String heldBy) {}

    public SubscriptionId id() {
        return subscription.name();
    }

    /** The time since the last successful run, or since the registration if there was none. */
    public Duration lag(Instant now) {
        return since(
                Objects.requireNonNullElse(subscription.outcomes().lastSuccessAt(), subscription.createdAt()), now);
    }

    public Duration backlogAge(Instant now) {
        return since(Objects.requireNonNullElse(backlog.since(), now), now);
    }

    /** Gives the last failure, or null if a run has succeeded since. Neither a cancellation nor a reinit ends it. */
    public @Nullable LastFailure failure() {
        return subscription.outcomes().isFailing() ? subscription.outcomes().lastFailure() : null;
    }

    /** Gives the target's error, unless it is a gap that a load is about to cure. */
    public TargetView.@Nullable Failure targetFailure() {
        TargetView.Failure error = target == null ? null : target.error();
        if (error == null || (error.code() != ProblemCode.EXPIRED && error.code() != ProblemCode.CONFLICT)) {
            return error;
        }
        boolean loadIsComing = subscription.pendingReload() != null;
        boolean loadIsBeingApplied = lastHeal != null && lastHeal.at().isAfter(error.at());
        return loadIsComing || loadIsBeingApplied ? null : error;
    }

    /** Whether the reader waits for a load: its first, the one after a reinit, or one that heals it. */
    public boolean awaitsLoad() {
        return subscription.pendingReload() != null
                || subscription.outcomes().lastSuccessAt() == null
                || (subscription.positions().current() == null
                        && subscription.settings().followsChanges());
    }

    /** Leaves out the changes of the schema, which a run tells among its warnings although they need nobody. */
    public List<String> warningsToActOn() {
        LastSchemaChange change = subscription.columns().lastChange();
        return runWarnings.stream()
                .filter(warning -> change == null || !change.changes().contains(warning))
                .toList();
    }

    /** A run that cannot be resumed ends as CANCELLED when it fails, so only its error tells the two apart. */
    public static boolean isFailure(RunError error) {
        return error.code() != ProblemCode.RUN_CANCELLED;
    }

    /** Another instance's clock may be ahead of ours. */
    private static Duration since(Instant then, Instant now) {
        return then.isAfter(now) ? Duration.ZERO : Duration.between(then, now);
    }
}
