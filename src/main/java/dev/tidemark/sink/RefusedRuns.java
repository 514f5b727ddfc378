package dev.tidemark.sink;

import dev.tidemark.definition.subscription.OnGap;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.Problem;
import dev.tidemark.store.spill.Spill;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Gets a target past a run that it refuses. A stored run never changes, but the correction of its rows comes in a later
 * one. Folded together they leave the faulty rows out, and the source is not read for that, however long it stays wrong.
 */
@Component
class RefusedRuns {
    private final Backlog backlog;
    private final Runs runs;
    private final Subscriptions subscriptions;
    private final Healing healing;
    private final Spill spill;
    private final TransactionTemplate transaction;

    RefusedRuns(
            Backlog backlog,
            Runs runs,
            Subscriptions subscriptions,
            Healing healing,
            Spill spill,
            TransactionTemplate transaction) {
        this.backlog = backlog;
        this.runs = runs;
        this.subscriptions = subscriptions;
        this.healing = healing;
        this.spill = spill;
        this.transaction = transaction;
    }

    /** Whether the failure is one run's, and would come again. */
    static boolean isRefusal(Problem problem) {
        return problem.fields().get("run") instanceof Long && !problem.code().retryable();
    }

    /** Commits the newest load behind the refused run, or else what is left of them all. Fails as the last try did. */
    Sink.Outcome supersede(
            TargetDefinition target,
            Bookmark bookmark,
            RunView refused,
            Problem refusal,
            Function<StoredRun, Sink.Outcome> commit) {
        Optional<RunView> load = backlog.replacingAfter(refused.subscription(), refused.number());
        StoredRun base = new StoredRun(load.orElse(refused), spill, bookmark);
        if (load.isPresent()) {
            try {
                return commit.apply(base);
            } catch (Problem problem) {
                if (!isRefusal(problem)) {
                    throw problem;
                }
                return commit.apply(folded(target, base, Long.MAX_VALUE).orElseThrow(() -> problem));
            }
        }
        return commit.apply(folded(target, base, Long.MAX_VALUE).orElseThrow(() -> refusal));
    }

    /** The same for one table's commits, of which the first was refused. Empty if they cannot become fewer. */
    Optional<List<Sink.Commit>> shorten(TargetDefinition target, List<Sink.Commit> chain) {
        List<StoredRun> all = chain.stream().map(Sink.Commit::run).toList();
        return all.stream()
                .skip(1)
                .filter(StoredRun::replaces)
                .reduce((older, newer) -> newer)
                .or(() -> folded(target, all.get(0), all.get(all.size() - 1).number()))
                .map(first -> Stream.concat(
                                Stream.of(new Sink.Commit(chain.get(0).expected(), first)),
                                chain.stream().filter(later -> later.run().number() > first.number()))
                        .toList());
    }

    private Optional<StoredRun> folded(TargetDefinition target, StoredRun base, long through) {
        SubscriptionId id = base.subscription();
        if (base.schema().key().isEmpty() || !mayLoseVersions(target, subscriptions.get(id))) {
            return Optional.empty();
        }
        List<StoredRun.Part> later = new ArrayList<>();
        RunView newest = base.view();
        Optional<RunView> next = runs.nextStored(id, newest.number()).filter(run -> run.number() <= through);
        while (next.filter(run -> !run.replace() && base.schema().equals(run.schema()))
                .isPresent()) {
            newest = next.get();
            later.add(StoredRun.Part.of(newest));
            next = runs.nextStored(id, newest.number()).filter(run -> run.number() <= through);
        }
        next.ifPresent(this::loadBehind);
        return later.isEmpty() ? Optional.empty() : Optional.of(base.foldedWith(later, newest));
    }

    private static boolean mayLoseVersions(TargetDefinition target, Subscription subscription) {
        return subscription.consumer() != Subscription.Consumer.APPENDING_TARGET
                && (target.mode() != TargetDefinition.Mode.HISTORY
                        || subscription.settings().onGap() != OnGap.STOP);
    }

    /** Rows of other columns cannot be folded, so each change of the columns costs one load. */
    private void loadBehind(RunView reshaped) {
        SubscriptionId id = reshaped.subscription();
        transaction.executeWithoutResult(status -> subscriptions
                .lockIfPresent(id)
                .filter(locked -> locked.settings().onGap() != OnGap.STOP && !locked.isReloadDue())
                .filter(locked ->
                        backlog.replacingAfter(id, reshaped.number() - 1).isEmpty())
                .ifPresent(locked ->
                        healing.reload(locked, "The target refuses a run, and the columns have changed since.")));
    }
}
