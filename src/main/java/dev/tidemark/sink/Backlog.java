package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Says which run a bookmark needs next. */
@Component
class Backlog {
    private static final int RUNS_AT_ONCE = 100;

    private final Runs runs;
    private final Subscriptions subscriptions;

    sealed interface Next {}

    record Due(RunView run) implements Next {}

    record UpToDate() implements Next {}

    /** No stored run follows on from the bookmark, so only a new replacing run will do. */
    record Gap(ProblemCode code, String reason) implements Next {}

    Backlog(Runs runs, Subscriptions subscriptions) {
        this.runs = runs;
        this.subscriptions = subscriptions;
    }

    Next next(SubscriptionId id, Bookmark bookmark) {
        // Read in this order, a run that expires meanwhile is not missed.
        Optional<RunView> next = runs.nextStored(id, bookmark.run());
        Optional<RunView> last = runs.find(id, bookmark.run());
        long expired = subscriptions.get(id).expiredThrough();
        boolean known = last.map(bookmark::isAt).orElse(bookmark.run() <= expired);
        if (!known) {
            return dueOr(
                    replacingAfter(id, 0)
                            .filter(run -> Objects.requireNonNull(run.endedAt()).isAfter(bookmark.runEndedAt())),
                    new Gap(
                            ProblemCode.CONFLICT,
                            "The target holds a run " + bookmark.run()
                                    + " that this state database does not know, as when that was restored from a backup."));
        }
        // The runs of a dropped subscription of this name count as expired too, but none of them is on record.
        if (bookmark.run() < expired && runs.find(id, expired).isPresent()) {
            return dueOr(
                    replacingAfter(id, expired),
                    new Gap(
                            ProblemCode.EXPIRED,
                            "The target lacks run " + expired + ", whose rows are no longer stored."));
        }
        return dueOr(next, new UpToDate());
    }

    /** The newest stored replacing run whose number is higher than this. */
    Optional<RunView> replacingAfter(SubscriptionId id, long number) {
        for (List<RunView> page = runs.newestFirst(id, Long.MAX_VALUE, RUNS_AT_ONCE);
                !page.isEmpty();
                page = runs.newestFirst(id, page.get(page.size() - 1).number(), RUNS_AT_ONCE)) {
            for (RunView run : page) {
                if (run.number() <= number) {
                    return Optional.empty();
                }
                if (run.status() == RunStatus.COMPLETE && run.replace() && !run.expired()) {
                    return Optional.of(run);
                }
            }
        }
        return Optional.empty();
    }

    private static Next dueOr(Optional<RunView> run, Next otherwise) {
        return run.<Next>map(Due::new).orElse(otherwise);
    }
}
