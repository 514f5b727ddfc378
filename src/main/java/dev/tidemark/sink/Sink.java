package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * A place that holds copies of tables. It says which run each table holds, and commits the next. Any instance may call
 * it at any time and die at any point, so a table's bookmark must commit with its rows. {@code SinkContract} is the test
 * suite that every sink passes.
 */
public interface Sink {
    /** Describes one of the sink's tables without connecting to it. */
    SinkTable describe(SubscriptionId table);

    /**
     * Creates the table or checks that it fits, and takes it from any unrelated owner, because a person has asked for it.
     *
     * @param register gets the bookmark and warnings for the user; if it fails, the sink stays as it was
     */
    void attach(SubscriptionId table, BiConsumer<Bookmark, List<String>> register);

    /** Whether the table has another owner's bookmark, or rows and no bookmark. It changes nothing. */
    boolean isOccupied(SubscriptionId table);

    /**
     * Says which run the table holds. Before that it builds a table again that is missing, clears withdrawn columns, and
     * takes the table from a relative where {@link Ancestry} allows it.
     *
     * @return empty while another instance is writing to the table
     */
    Optional<Bookmark> bookmark(SubscriptionId table);

    /**
     * Commits runs, all of them or none. A table may have several, in their order. A failure that is one run's fault has that run's
     * number in its field {@code run}.
     */
    Outcome commit(List<Commit> commits);

    /**
     * Sets newly masked columns to NULL in all rows and versions, unless the table already holds a later run. So it does
     * with the columns that have left the source, since a masked one may have had their names.
     *
     * @param throughRun the last run that can have had their clear values
     */
    void erase(SubscriptionId table, List<String> columns, long throughRun);

    /** Cuts the commits, in their order, into as few calls of {@link #commit} as this sink can take. */
    default List<List<Commit>> batches(List<Commit> commits) {
        return commits.stream().map(List::of).toList();
    }

    /** Whether the sink commits only one table at a time, and so needs {@link #tagInstant}. */
    default boolean tagsInstants() {
        return false;
    }

    /**
     * Gives what the tables hold one name that readers can ask for, unless it has one already.
     *
     * @param through each table's last run that belongs to the instant
     */
    default void tagInstant(Map<SubscriptionId, Long> through) {}

    /** Counts how the table differs from these rows. */
    default RowDifferences compare(SubscriptionId table, LiveRows rows) {
        throw incomparable();
    }

    static Problem incomparable() {
        return ProblemCode.CONFLICT.because(
                "Only a target in the mode OVERWRITE, or a TABLE in the mode HISTORY, can be compared with its source.");
    }

    /** A run, and the bookmark that its table must still have. */
    record Commit(Bookmark expected, StoredRun run) {}

    /** What became of a commit that did not fail. */
    sealed interface Outcome {}

    record Committed(Map<SubscriptionId, Bookmark> bookmarks) implements Outcome {}

    /** Nothing was written, because the sink takes no runs for now. */
    record Held(String reason) implements Outcome {}

    /** Nothing was written, because a bookmark has moved or is about to. */
    record Overtaken() implements Outcome {}
}
