package dev.tidemark.capture.compare;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * A sorted map from key to entry, as a B-tree of pages. A table row for each key would cost an index probe and about
 * 100 bytes a key; pages of entries cost 20 bytes and are read faster than any source delivers rows. The branches are
 * pages too, so that no key lies outside the encryption.
 *
 * <p>An entry of a branch stands for a page with the keys from the entry before to just below its own.
 */
record Pages(PageStore store) {
    static final long ROOT = 0;

    private static final int PAGE_ENTRIES = 512;
    private static final int COUNT_BITS = 16;

    /** The bound of the last page. No key begins with this byte. */
    static byte[] end() {
        return new byte[] {(byte) 0xff};
    }

    static long idOf(Entry child) {
        return child.value() >>> COUNT_BITS;
    }

    static int sizeOf(Entry child) {
        return (int) (child.value() & ((1 << COUNT_BITS) - 1));
    }

    void clear() {
        store.deleteAll();
        store.write(ROOT, List.of(write(ROOT + 1, end(), Entry.Mark.LEAF, List.of())));
    }

    /** Works changes in, in the caller's transaction. They may come in any order, and twice. */
    void apply(List<Entry> changes) {
        Deque<Entry> waiting =
                new ArrayDeque<>(changes.stream().sorted(Entry.BY_KEY).toList());
        LongSupplier ids = new AtomicLong(store.largestId())::incrementAndGet;
        List<Entry> children = applyToBranch(store.read(ROOT), waiting, ids);
        while (children.size() > PAGE_ENTRIES) {
            children = split(ids.getAsLong(), end(), Entry.Mark.BRANCH, children, ids);
        }
        store.write(ROOT, children);
    }

    /** An emptied page leaves its keys to the next, so the last of a branch stays. */
    private List<Entry> applyToBranch(List<Entry> children, Deque<Entry> waiting, LongSupplier ids) {
        List<Entry> after = new ArrayList<>();
        for (Iterator<Entry> rest = children.iterator(); rest.hasNext(); ) {
            Entry child = rest.next();
            if (!startsBelow(waiting, child.key())) {
                after.add(child);
                continue;
            }
            List<Entry> old = store.read(idOf(child));
            List<Entry> entries = child.mark() == Entry.Mark.LEAF
                    ? applyToLeaf(old, waiting, child.key())
                    : applyToBranch(old, waiting, ids);
            if (entries.isEmpty() && rest.hasNext()) {
                store.delete(idOf(child));
            } else {
                after.addAll(split(idOf(child), child.key(), child.mark(), entries, ids));
            }
        }
        return after;
    }

    private static List<Entry> applyToLeaf(List<Entry> entries, Deque<Entry> waiting, byte[] upper) {
        Deque<Entry> behind = new ArrayDeque<>(entries);
        Deque<Entry> merged = new ArrayDeque<>();
        while (startsBelow(waiting, upper)) {
            Entry change = waiting.removeFirst();
            while (!behind.isEmpty() && Entry.BY_KEY.compare(behind.getFirst(), change) <= 0) {
                merged.add(behind.removeFirst());
            }
            Entry old = !merged.isEmpty() && Arrays.equals(merged.getLast().key(), change.key())
                    ? merged.removeLast()
                    : null;
            // Skipping a row does not undo what a cancelled run may have left at the reader.
            if (change.mark() == Entry.Mark.WITHHELD && old != null && old.mark() == Entry.Mark.DOUBTFUL) {
                merged.add(old);
            } else if (change.mark() != Entry.Mark.ABSENT) {
                merged.add(change);
            }
        }
        merged.addAll(behind);
        return List.copyOf(merged);
    }

    private static boolean startsBelow(Deque<Entry> waiting, byte[] upper) {
        return !waiting.isEmpty() && Entry.KEY_ORDER.compare(waiting.getFirst().key(), upper) < 0;
    }

    /** Writes the entries as one page or more. It splits evenly, so that scattered inserts leave no tiny pages. */
    private List<Entry> split(long id, byte[] upper, Entry.Mark kind, List<Entry> entries, LongSupplier ids) {
        List<Entry> pages = new ArrayList<>();
        int from = 0;
        for (int pieces = (entries.size() + PAGE_ENTRIES - 1) / PAGE_ENTRIES; pieces > 1; pieces--) {
            int to = from + (entries.size() - from) / pieces;
            byte[] bound = entries.get(kind == Entry.Mark.LEAF ? to : to - 1).key();
            pages.add(write(ids.getAsLong(), bound, kind, entries.subList(from, to)));
            from = to;
        }
        pages.add(write(id, upper, kind, entries.subList(from, entries.size())));
        return pages;
    }

    /** Gives the entry that stands for the page in its branch. */
    private Entry write(long id, byte[] upper, Entry.Mark kind, List<Entry> entries) {
        store.write(id, entries);
        return new Entry(upper, kind, (id << COUNT_BITS) | entries.size());
    }
}
