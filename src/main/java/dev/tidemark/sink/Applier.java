package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.WarehouseSession;
import dev.tidemark.store.spill.Spill;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * The one way to apply runs. Each takes one transaction in the target, which reads the bookmark under a lock and commits
 * it with the rows; only then is the run confirmed. So any instance may call this at any time, and die at any point.
 */
@Component
class Applier {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

    private final TargetStore store;
    private final Sinks destinations;
    private final Backlog backlog;
    private final Subscriptions subscriptions;
    private final Runs runs;
    private final Confirmations confirmations;
    private final Spill spill;
    private final TargetSettings settings;
    private final Clock clock;

    private sealed interface Step {}

    /** Another transaction has the table. */
    private record Busy() implements Step {}

    /** There may be more to do. */
    private record Moved(Bookmark bookmark) implements Step {}

    private record Rested(
            Bookmark bookmark, long appliedRun, @Nullable String heldBy) implements Step {}

    Applier(
            TargetStore store,
            Sinks destinations,
            Backlog backlog,
            Subscriptions subscriptions,
            Runs runs,
            Confirmations confirmations,
            Spill spill,
            TargetSettings settings,
            Clock clock) {
        this.store = store;
        this.destinations = destinations;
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
            if (target == null) {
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
        } while (step instanceof Moved);
        return step instanceof Rested;
    }

    private Step step(TargetStore.Stored target) {
        TableWriter destination =
                destinations.open(target.definition(), destinations.subscribed(subscriptions.get(target.id())));
        Step step;
        try {
            step = destination.warehouse().transaction(session -> step(session, target, destination, null));
        } catch (Problem problem) {
            // A stored run never changes, so one that the target refuses would block it for good.
            RunView replacement = Optional.ofNullable(runOf(problem))
                    .filter(refused -> !problem.code().retryable())
                    .flatMap(refused -> backlog.replacingBehind(target.id(), refused))
                    .orElseThrow(() -> problem);
            step = destination.warehouse().transaction(session -> step(session, target, destination, replacement));
        }
        if (step instanceof Moved moved) {
            confirm(target.id(), moved.bookmark());
            store.saw(target, moved.bookmark(), moved.bookmark().run(), null, Duration.ZERO);
        } else if (step instanceof Rested rested) {
            confirm(target.id(), rested.bookmark());
            store.saw(target, rested.bookmark(), rested.appliedRun(), rested.heldBy(), settings.checkInterval());
        }
        return step;
    }

    private Step step(
            WarehouseSession session,
            TargetStore.Stored target,
            TableWriter destination,
            @Nullable RunView replacement) {
        if (!session.tryLock(destination.table())) {
            return new Busy();
        }
        SubscriptionId id = target.id();
        String owner = destinations.owner(id, destination);
        Bookmark bookmark = Bookmark.read(session, destination.table()).orElse(null);
        if (bookmark != null && !bookmark.owner().equals(owner)) {
            throw ProblemCode.CONFLICT.because("Another installation or subscription has taken " + destination.claim()
                    + ". PUT this target again to take it back.");
        }
        if (bookmark == null || !destination.intact(session)) {
            destinations.prepare(session, id, destination);
            return new Moved(Bookmark.start(owner));
        }
        long newestComplete = backlog.newestComplete(id);
        RunView run = replacement != null && replacement.number() > bookmark.run()
                ? replacement
                : backlog.next(id, bookmark).orElse(null);
        if (run == null) {
            return new Rested(bookmark, Math.max(bookmark.run(), newestComplete), null);
        }
        if (run.confirmedAt() != null) {
            // The target was restored, or someone else has confirmed. What it still needs must not expire.
            confirmations.rewind(id, run.number());
        }
        Optional<String> heldBy = destination.heldBy(session);
        if (heldBy.isPresent()) {
            return new Rested(bookmark, Math.min(bookmark.run(), run.number() - 1), heldBy.get());
        }
        store.keepDue(target);
        try {
            destination.apply(session, new StoredRun(run, spill, bookmark.reread()));
            session.execute("SET CONSTRAINTS ALL IMMEDIATE");
        } catch (Problem problem) {
            throw problem.with("run", run.number());
        }
        Bookmark moved = bookmark.behind(run, clock.instant().truncatedTo(ChronoUnit.MICROS));
        moved.write(session, destination.table());
        return new Moved(moved);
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
