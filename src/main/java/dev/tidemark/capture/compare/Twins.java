package dev.tidemark.capture.compare;

import java.util.Arrays;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The keys that a reader may take for one that this run has deleted, such as 'A' for 'a'. */
final class Twins {
    private static final int MOST_DELETES = 100_000;

    /** Whether these are folded away depends on what follows them. */
    private static final String UNSETTLED = " .0\"";

    private final NavigableSet<String> deleted = new TreeSet<>();

    void addTwinsOf(byte[] key) {
        if (deleted.size() < MOST_DELETES) {
            deleted.add(KeySpelling.folded(key));
        }
    }

    boolean contains(byte[] key) {
        return !deleted.isEmpty() && deleted.contains(KeySpelling.folded(key));
    }

    /** All keys between two begin as both of them do, which rules out most pages of a ledger unread. */
    boolean mayLieBetween(byte[] lower, byte[] upper) {
        if (deleted.isEmpty()) {
            return false;
        }
        int shared = Arrays.mismatch(lower, upper);
        int settled = 0;
        for (int at = 0; at < shared && lower[at] >= 0; at++) {
            if (UNSETTLED.indexOf(lower[at]) < 0) {
                settled = at + 1;
            }
        }
        String start = KeySpelling.folded(Arrays.copyOf(lower, settled));
        String next = deleted.ceiling(start);
        return next != null && next.startsWith(start);
    }
}
