package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Which run a bookmark needs next. */
@Component
class Backlog {
    private static final int RUNS_AT_ONCE = 500;

    private final Runs runs;
    private final Subscriptions subscriptions;

    Backlog(Runs runs, Subscriptions subscriptions) {
        this.runs = runs;
        this.subscriptions = subscriptions;
    }

    /** The next run with content. Where runs cannot follow on from the bookmark, only a replacing one will do. */
    Optional<RunView> next(SubscriptionId id, Bookmark bookmark) {
        // Read in this order, a run that expires meanwhile is not missed.
        Optional<RunView> next = runs.nextStored(id, bookmark.run());
        Optional<RunView> last = runs.find(id, bookmark.run());
        long expired = subscriptions.get(id).expiredThrough();

        boolean known = last.map(bookmark::isAt).orElse(bookmark.run() <= expired);
        if (!known) {
            return Optional.of(
                    replacingBehind(id, 0)
                            .filter(run -> Objects.requireNonNull(run.endedAt()).isAfter(bookmark.runEndedAt()))
                            .orElseThrow(
                                    () -> needsFullRun(
                                            ProblemCode.CONFLICT,
                                            "The target holds a run " + bookmark.run()
                                                    + " that this state database does not know, as when that was restored from a backup")));
        }
        // The runs of a dropped subscription of this name count as expired too, but none of them is on record.
        if (bookmark.run() < expired && runs.find(id, expired).isPresent()) {
            return Optional.of(replacingBehind(id, expired)
                    .orElseThrow(() -> needsFullRun(
                            ProblemCode.EXPIRED,
                            "The target lacks run " + expired + ", whose rows are no longer stored")));
        }
        return next;
    }

    /** The newest replacing run behind this one. */
    Optional<RunView> replacingBehind(SubscriptionId id, long number) {
        return Stream.iterate(
                        runs.newestFirst(id, Long.MAX_VALUE, RUNS_AT_ONCE),
                        page -> !page.isEmpty(),
                        page -> runs.newestFirst(id, page.get(page.size() - 1).number(), RUNS_AT_ONCE))
                .flatMap(List::stream)
                .takeWhile(run -> run.number() > number)
                .filter(run -> run.status() == RunStatus.COMPLETE && run.replace() && !run.expired())
                .findFirst();
    }

    /** The number of a complete run, with or without rows, behind which there is at most a live one; else 0. */
    long newestComplete(SubscriptionId id) {
        return runs.newestFirst(id, Long.MAX_VALUE, 2).stream()
                .filter(run -> run.status() == RunStatus.COMPLETE)
                .mapToLong(RunView::number)
                .max()
                .orElse(0);
    }

    private static Problem needsFullRun(ProblemCode code, String why) {
        return code.because(why + ". Start a FULL run, which replaces the target's content.");
    }
}
