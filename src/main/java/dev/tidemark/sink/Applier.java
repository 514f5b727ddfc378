package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.store.spill.Spill;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * The one way to apply runs: it asks the sink which run a table holds, has it commit the next, and only then confirms
 * that run. So any instance may call this at any time, and die at any point.
 */
@Component
class Applier {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

    private final RefusedRuns refusedRuns;
    private final TargetStore store;
    private final Sinks sinks;
    private final TargetGaps gaps;
    private final Backlog backlog;
    private final Subscriptions subscriptions;
    private final Runs runs;
    private final Confirmations confirmations;
    private final Spill spill;
    private final TargetSettings settings;
    private final Clock clock;

    private enum Step {
        /** Another instance is writing to the table. */
        BUSY,
        MORE,
        DONE
    }

    Applier(
            RefusedRuns refusedRuns,
            TargetStore store,
            Sinks sinks,
            TargetGaps gaps,
            Backlog backlog,
            Subscriptions subscriptions,
            Runs runs,
            Confirmations confirmations,
            Spill spill,
            TargetSettings settings,
            Clock clock) {
        this.refusedRuns = refusedRuns;
        this.store = store;
        this.sinks = sinks;
        this.gaps = gaps;
        this.backlog = backlog;
        this.subscriptions = subscriptions;
        this.runs = runs;
        this.confirmations = confirmations;
        this.spill = spill;
        this.settings = settings;
        this.clock = clock;
    }

    /**
     * Applies all that can be applied now, and notes a failure on the target before throwing it. Returns false if
     * another instance is at it.
     */
    boolean catchUp(SubscriptionId id) {
        Step step;
        do {
            TargetStore.Stored target = store.find(id).orElse(null);
            if (target == null
                    || (target.grouped() && target.erasure().columns().isEmpty())) {
                return true;
            }
            try {
                step = step(target);
            } catch (RuntimeException | OutOfMemoryError e) {
                if (store.find(id).isEmpty()) {
                    // Its subscription was dropped under it.
                    return true;
                }
                throw note(target, Failures.explain(e));
            }
        } while (step == Step.MORE);
        return step == Step.DONE;
    }

    private Step step(TargetStore.Stored target) {
        SubscriptionId id = target.id();
        Sink sink = sinks.open(target.definition(), sinks.subscribed(subscriptions.get(id)));
        Bookmark bookmark = sink.bookmark(id).orElse(null);
        if (bookmark == null) {
            return Step.BUSY;
        }
        store.erasePending(target, sink);
        if (target.grouped()) {
            return Step.DONE;
        }
        // An instance may have died between its commit and the confirmation.
        confirm(id, bookmark);
        Backlog.Next next = backlog.next(id, bookmark);
        if (next instanceof Backlog.UpToDate) {
            store.saw(target, bookmark, null, settings.checkInterval());
            return Step.DONE;
        }
        store.keepDue(target, bookmark);
        if (next instanceof Backlog.Due due) {
            return settle(target, bookmark, commitOrSupersede(target.definition(), sink, bookmark, due.run()));
        }
        gaps.report(id, bookmark).ifPresent(problem -> {
            throw problem;
        });
        return Step.MORE;
    }

    private Sink.Outcome commitOrSupersede(TargetDefinition target, Sink sink, Bookmark bookmark, RunView run) {
        if (run.confirmedAt() != null) {
            // The target is new or was restored, and the runs that it still needs must not expire.
            confirmations.rewind(run.subscription(), run.number());
        }
        Function<StoredRun, Sink.Outcome> commit = stored -> sink.commit(List.of(new Sink.Commit(bookmark, stored)));
        try {
            return commit.apply(new StoredRun(run, spill, bookmark));
        } catch (Problem problem) {
            if (!RefusedRuns.isRefusal(problem)) {
                throw problem;
            }
            return refusedRuns.supersede(target, bookmark, run, problem, commit);
        }
    }

    private Step settle(TargetStore.Stored target, Bookmark before, Sink.Outcome outcome) {
        if (outcome instanceof Sink.Held held) {
            store.saw(target, before, held.reason(), settings.checkInterval());
            return Step.DONE;
        }
        if (!(outcome instanceof Sink.Committed committed)) {
            return Step.BUSY;
        }
        Bookmark after = Objects.requireNonNull(committed.bookmarks().get(target.id()));
        confirm(target.id(), after);
        boolean more = runs.nextStored(target.id(), after.run()).isPresent();
        store.saw(target, after, null, more ? Duration.ZERO : settings.checkInterval());
        return more ? Step.MORE : Step.DONE;
    }

    private void confirm(SubscriptionId id, Bookmark bookmark) {
        boolean due = runs.oldestUnconfirmed(id)
                        .filter(run -> run.number() <= bookmark.run())
                        .isPresent()
                && runs.find(id, bookmark.run()).filter(bookmark::isAt).isPresent();
        if (due) {
            confirmations.ack(id, bookmark.run(), true);
        }
    }

    private Problem note(TargetStore.Stored target, Problem problem) {
        TargetView.Failure before = target.seen().error();
        if (before == null || !before.detail().equals(problem.detail())) {
            LOG.warn("The target of {} has failed: {} {}", target.id(), problem.code(), problem.detail());
        }
        int attempts = before == null ? 1 : before.attempts() + 1;
        Duration pause = Collections.min(
                List.of(Duration.ofSeconds(1L << Math.min(attempts - 1, 20)), settings.maxRetryPause()));
        store.failed(
                target,
                new TargetView.Failure(
                        problem.code(),
                        problem.detail(),
                        problem.code().retryable(),
                        runOf(problem),
                        attempts,
                        clock.instant()),
                pause);
        return problem;
    }

    private static @Nullable Long runOf(Problem problem) {
        return problem.fields().get("run") instanceof Long run ? run : null;
    }
}
