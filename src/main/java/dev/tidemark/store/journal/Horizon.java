package dev.tidemark.store.journal;

import java.util.List;
import java.util.stream.Stream;

/** A set of transactions: all that are numbered below {@code end}, but for the open ones. */
public record Horizon(long end, List<Long> open) {
    public static final Horizon START = before(0);
    public static final Horizon ALL = before(Long.MAX_VALUE);

    public static Horizon before(long end) {
        return new Horizon(end, List.of());
    }

    public boolean sees(long transaction) {
        return transaction < end && !open.contains(transaction);
    }

    /** Whether this sees every transaction that the other does. */
    public boolean covers(Horizon other) {
        return other.end <= end && open.stream().noneMatch(other::sees);
    }

    /** The transactions that both see. */
    Horizon shared(Horizon other) {
        return new Horizon(
                Math.min(end, other.end),
                Stream.concat(open.stream(), other.open.stream()).distinct().toList());
    }

    long[] openNumbers() {
        return open.stream().mapToLong(Long::longValue).toArray();
    }

    /** It sees every transaction below this one. */
    long firstUnseen() {
        return open.stream().reduce(end, Math::min);
    }
}
