package dev.tidemark.capture.postgres;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A {@code pg_snapshot}: every transaction below {@code xmax} had ended, but for the open ones. Of two snapshots of one
 * server, the later sees all that the earlier does.
 */
public record TxSnapshot(long xmin, long xmax, List<Long> open) {

    /** Sees every transaction that there will ever be. */
    public static final TxSnapshot LAST = new TxSnapshot(Long.MAX_VALUE, Long.MAX_VALUE, List.of());

    public static final Comparator<TxSnapshot> OLDEST_FIRST = Comparator.comparingLong(TxSnapshot::xmax)
            .thenComparingInt(snapshot -> -snapshot.open().size());

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static TxSnapshot parse(String text) {
        String[] parts = text.split(":");
        List<Long> open = parts.length < 3
                ? List.of()
                : Stream.of(parts[2].split(",")).map(Long::valueOf).toList();
        return new TxSnapshot(Long.parseLong(parts[0]), Long.parseLong(parts[1]), open);
    }

    public boolean sees(long xid) {
        return xid < xmax && !open.contains(xid);
    }

    /** Whether this sees every transaction that the other does. */
    public boolean covers(TxSnapshot other) {
        return other.xmax <= xmax && open.stream().noneMatch(other::sees);
    }

    /**
     * The condition that {@code xid} ended after this snapshot, and by the later one. {@code pg_visible_in_snapshot} says
     * the same but reads the whole log, and a range from {@code xmin} reads all that was logged since the oldest open
     * transaction began. So the range starts at {@code xmax}, and the open transactions are looked up one by one.
     */
    public String until(TxSnapshot later) {
        return "(xid >= '%s' AND xid < '%s' OR xid = ANY (%s)) AND xid <> ALL (%s)"
                .formatted(xmax, later.xmax, Statements.numbers(open), Statements.numbers(later.open));
    }

    /** The condition that {@code xid} had ended by this snapshot. */
    public String seen() {
        return "xid < '" + xmax + "' AND xid <> ALL (" + Statements.numbers(open) + ")";
    }

    @JsonValue
    @Override
    public String toString() {
        return xmin + ":" + xmax + ":" + Statements.join(open, ",", String::valueOf);
    }
}
