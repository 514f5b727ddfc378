package dev.tidemark.sink;

import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunView;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The last run that a table holds. It lies beside the table and commits with its rows, so it is right after any crash
 * and after a restore. Everything else that is known of a target is a copy.
 *
 * @param owner the installation, subscription and layout that the rows came from, with spaces between them
 * @param run 0 before the first
 * @param runEndedAt tells that run from one of the same number, which a restored state database would give out
 * @param reread whether that run read rows again
 */
public record Bookmark(
        String owner,
        long run,
        Instant runEndedAt,
        boolean reread,
        @Nullable Instant appliedAt,
        long runs,
        long rows,
        long deletes,
        Details details) {

    /**
     * What the table holds beside its rows. The counts start anew with a replacing run.
     *
     * @param columns the table's column for each of the source's columns that has been written and not cleared since
     * @param nulledDates how many dates that name no day were stored as NULL
     * @param replacedNuls how many NUL characters were stored as U+FFFD
     * @param warnings what the last run had to leave undone
     */
    public record Details(Map<String, String> columns, long nulledDates, long replacedNuls, List<String> warnings) {
        public static final Details NONE = new Details(Map.of(), 0, 0, List.of());

        public Details withColumns(Map<String, String> written) {
            return new Details(written, nulledDates, replacedNuls, warnings);
        }

        List<String> allWarnings() {
            List<String> all = new ArrayList<>(warnings);
            if (nulledDates > 0) {
                all.add("Dates that name no day, such as 0000-00-00, were stored as NULL: " + nulledDates + ".");
            }
            if (replacedNuls > 0) {
                all.add("NUL characters in text were stored as U+FFFD: " + replacedNuls + ".");
            }
            return all;
        }

        Map<String, String> renamedColumns() {
            Map<String, String> renamed = new TreeMap<>(columns);
            renamed.entrySet().removeIf(column -> column.getKey().equals(column.getValue()));
            return renamed;
        }
    }

    public static Bookmark start(String owner) {
        return new Bookmark(owner, 0, Instant.EPOCH, false, null, 0, 0, 0, Details.NONE);
    }

    /** @param layout differs where rows that were applied under one definition are of no use under another */
    public static String owner(String installation, SubscriptionId id, String layout) {
        return installation + " " + id.entity() + "/" + id.subscriber() + " " + layout;
    }

    public String installation() {
        return owner.substring(0, owner.indexOf(' '));
    }

    /** Whether the rows came from a subscription of this name, in whatever installation and layout. */
    public boolean isFrom(SubscriptionId id) {
        return owner.startsWith(owner(installation(), id, ""));
    }

    /** Whether both say the same of the rows. Counts and details do not matter. */
    public boolean isAt(Bookmark other) {
        return owner.equals(other.owner) && run == other.run && runEndedAt.equals(other.runEndedAt);
    }

    boolean isAt(RunView other) {
        return run == other.number() && runEndedAt.equals(other.endedAt());
    }

    public Bookmark with(String newOwner, Details newDetails) {
        return new Bookmark(newOwner, run, runEndedAt, reread, appliedAt, runs, rows, deletes, newDetails);
    }

    /** The bookmark once this run is in. */
    public Bookmark after(StoredRun stored, Instant now, Details newDetails) {
        RunView applied = stored.view();
        return new Bookmark(
                owner,
                applied.number(),
                Objects.requireNonNull(applied.endedAt()),
                applied.type() == RunType.FULL || applied.type() == RunType.REPEAT,
                now.truncatedTo(ChronoUnit.MICROS),
                runs + 1,
                rows + stored.records(),
                deletes + stored.deleteRecords(),
                newDetails);
    }
}
