package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Commits the runs of several tables in as few transactions as their sink allows, and past those that it refuses. */
@Component
class GroupCommits {
    private final RefusedRuns refusedRuns;
    private final TargetStore store;
    private final TransactionTemplate transaction;

    GroupCommits(RefusedRuns refusedRuns, TargetStore store, TransactionTemplate transaction) {
        this.refusedRuns = refusedRuns;
        this.store = store;
        this.transaction = transaction;
    }

    /**
     * @param commits table by table
     * @return how many transactions it took; empty if another session has got in between
     */
    OptionalInt commit(Sink sink, List<Sink.Commit> commits, Map<SubscriptionId, TargetStore.Stored> targets) {
        Map<SubscriptionId, Bookmark> moved = new HashMap<>();
        int transactions = 0;
        List<Sink.Commit> left = commits;
        while (!left.isEmpty()) {
            try {
                for (List<Sink.Commit> batch : sink.batches(left)) {
                    if (!commitBatch(sink, batch, moved)) {
                        return OptionalInt.empty();
                    }
                    transactions++;
                    left = left.subList(batch.size(), left.size());
                }
            } catch (Problem problem) {
                left = pastRefusal(left, problem, targets).orElseThrow(() -> problem);
            }
        }
        transaction.executeWithoutResult(status -> moved.forEach(
                (id, bookmark) -> store.saw(Objects.requireNonNull(targets.get(id)), bookmark, null, Duration.ZERO)));
        return OptionalInt.of(transactions);
    }

    /** The table still ends at its last run, so all tables reach the same instant. */
    private Optional<List<Sink.Commit>> pastRefusal(
            List<Sink.Commit> commits, Problem problem, Map<SubscriptionId, TargetStore.Stored> targets) {
        if (!RefusedRuns.isRefusal(problem)) {
            return Optional.empty();
        }
        List<Sink.Commit> stuck = commits.stream()
                .filter(commit -> commit.run()
                        .subscription()
                        .entity()
                        .equals(problem.fields().get("entity")))
                .dropWhile(commit ->
                        !Objects.equals(commit.run().number(), problem.fields().get("run")))
                .toList();
        if (stuck.isEmpty()) {
            return Optional.empty();
        }
        TargetStore.Stored target =
                Objects.requireNonNull(targets.get(stuck.get(0).run().subscription()));
        return refusedRuns.shorten(target.definition(), stuck).map(shorter -> {
            List<Sink.Commit> all = new ArrayList<>(commits);
            int from = commits.indexOf(stuck.get(0));
            all.subList(from, from + stuck.size()).clear();
            all.addAll(from, shorter);
            return all;
        });
    }

    private static boolean commitBatch(Sink sink, List<Sink.Commit> batch, Map<SubscriptionId, Bookmark> moved) {
        Sink.Outcome outcome = sink.commit(batch.stream()
                .map(commit -> new Sink.Commit(
                        moved.getOrDefault(commit.run().subscription(), commit.expected()), commit.run()))
                .toList());
        if (outcome instanceof Sink.Held held) {
            throw ProblemCode.TARGET_UNAVAILABLE.because(held.reason());
        }
        if (outcome instanceof Sink.Committed committed) {
            moved.putAll(committed.bookmarks());
            return true;
        }
        return false;
    }
}
