package dev.tidemark.sink;

import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Judges how far a target is from its source. It asks only the state database. */
@Component
class TargetViews {
    /** Bounds the search for the last run that read all changes. */
    private static final int RUNS_LOOKED_AT = 20;

    private final Backlog backlog;
    private final Subscriptions subscriptions;
    private final Runs runs;
    private final Sinks sinks;

    /** @param staleness why the subscription's runs do not reflect its source; null if they do */
    record Assessment(TargetView view, @Nullable Problem staleness) {}

    TargetViews(Backlog backlog, Subscriptions subscriptions, Runs runs, Sinks sinks) {
        this.sinks = sinks;
        this.backlog = backlog;
        this.subscriptions = subscriptions;
        this.runs = runs;
    }

    /** @param awaited whether the caller has waited in vain for a run or an apply, so that the target is behind for it */
    Assessment assess(TargetStore.Stored target, boolean awaited) {
        SubscriptionId id = target.id();
        TargetStore.Seen seen = target.seen();
        Bookmark bookmark = Objects.requireNonNullElse(seen.bookmark(), Bookmark.start(""));
        // Read before the backlog, a run that completes meanwhile is not taken for applied.
        List<RunView> recent = runs.newestFirst(id, Long.MAX_VALUE, RUNS_LOOKED_AT);
        Subscription subscription = subscriptions.get(id);
        Backlog.Next next = backlog.next(id, bookmark);
        boolean upToDate = next instanceof Backlog.UpToDate;
        List<RunView> applied = (upToDate && seen.error() == null ? recent : appliedSoFar(id, bookmark, next))
                .stream().filter(run -> run.status() == RunStatus.COMPLETE).toList();
        Problem staleness = staleness(subscription, recent);
        boolean loading = subscription.positions().current() == null
                && recent.stream().anyMatch(run -> run.status().isLive());
        TargetView.Status status = status(seen, !upToDate || loading || awaited, staleness != null);
        long appliedRun = applied.isEmpty() ? bookmark.run() : applied.get(0).number();
        List<String> warnings = new ArrayList<>(seen.warnings());
        warnings.addAll(bookmark.details().allWarnings());
        TargetView view = new TargetView(
                id.entity(),
                id.subscriber(),
                target.definition(),
                status,
                appliedRun == 0 ? null : appliedRun,
                bookmark.appliedAt(),
                applied.stream()
                        .filter(TargetViews::readAllChanges)
                        .map(RunView::createdAt)
                        .findFirst()
                        .orElse(null),
                bookmark.runs(),
                bookmark.rows(),
                bookmark.deletes(),
                status == TargetView.Status.STALE && staleness != null ? staleness.detail() : seen.heldBy(),
                seen.error(),
                subscription.columns().lastChange(),
                warnings,
                bookmark.details().renamedColumns(),
                sinks.factory(target.definition())
                        .metadataLocation(target.definition())
                        .orElse(null));
        return new Assessment(view, staleness);
    }

    /** The runs up to the bookmark, newest first; none if the bookmark is not on record here. */
    private List<RunView> appliedSoFar(SubscriptionId id, Bookmark bookmark, Backlog.Next next) {
        if (runs.find(id, bookmark.run()).filter(bookmark::isAt).isEmpty()) {
            return List.of();
        }
        // The empty runs before the next delta count too. A replacing run may have skipped some that were not empty.
        long before = next instanceof Backlog.Due due && !due.run().replace()
                ? due.run().number()
                : bookmark.run() + 1;
        return runs.newestFirst(id, before, RUNS_LOOKED_AT);
    }

    private static TargetView.Status status(TargetStore.Seen seen, boolean behind, boolean stale) {
        if (seen.error() != null) {
            return TargetView.Status.FAILED;
        }
        if (seen.heldBy() != null) {
            return TargetView.Status.HELD;
        }
        if (behind) {
            return TargetView.Status.BEHIND;
        }
        return stale ? TargetView.Status.STALE : TargetView.Status.CURRENT;
    }

    private static @Nullable Problem staleness(Subscription subscription, List<RunView> recent) {
        try {
            subscription.requireRunnable();
            recent.stream()
                    .filter(run -> run.status() == RunStatus.COMPLETE
                            ? readAllChanges(run)
                            : !run.status().isLive())
                    .findFirst()
                    .ifPresent(RunView::requireComplete);
        } catch (Problem problem) {
            return problem;
        }
        String remedy = " POST " + subscription.name().path() + "/runs starts it.";
        if (subscription.pendingReload() != null) {
            return ProblemCode.NOT_LOADED.because(subscription.pendingReload() + " A load is due." + remedy);
        }
        boolean loaded = subscription.positions().current() != null
                || recent.stream()
                        .filter(run -> run.status() == RunStatus.COMPLETE)
                        .findFirst()
                        .filter(run -> run.replace()
                                && (run.type() == RunType.FULL
                                        || !subscription.settings().followsChanges()))
                        .isPresent();
        return loaded
                ? null
                : ProblemCode.NOT_LOADED.because("The subscription's initial load has not ended." + remedy);
    }

    private static boolean readAllChanges(RunView run) {
        return run.replace() || (run.type() != RunType.FULL && run.type() != RunType.REPEAT);
    }
}
