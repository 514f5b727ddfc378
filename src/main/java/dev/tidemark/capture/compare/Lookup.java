package dev.tidemark.capture.compare;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds keys in pages that do not change meanwhile, and remembers in one bit each which were seen. Keys may come in
 * any order. Whatever a source's collation, neighbours share a prefix, so a small cache reads most pages once.
 */
final class Lookup {
    private static final int READ_AHEAD_PAGES = 8;
    private static final long CACHE_BYTES = 16 * 1024 * 1024;
    private static final int OBJECT_BYTES = 48;

    /** @param seen whether {@link #see} was called for the key before */
    record Found(Entry entry, boolean seen) {}

    /** Neighbouring pages of one branch. The first begins at {@code lower}. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Siblings(byte[] lower, List<Entry> pages) {}

    private final PageStore store;
    private final Map<Long, List<Entry>> branches = new HashMap<>();
    private final Map<Long, List<Entry>> leaves = new LinkedHashMap<>();
    private final Map<Long, BitSet> seenByLeaf = new HashMap<>();
    private long cachedBytes;

    private byte[] lower = new byte[0];
    private byte[] upper = new byte[0];
    private List<Entry> entries = List.of();
    private BitSet seen = new BitSet();
    private int last;

    Lookup(Pages pages) {
        store = pages.store();
    }

    @Nullable
    Found peek(byte[] key) {
        return find(key, false);
    }

    @Nullable
    Found see(byte[] key) {
        return find(key, true);
    }

    /** Only the pages that have such entries are read. */
    void forEachUnseen(Consumer<Entry> action) {
        byte[] from = new byte[0];
        while (!Arrays.equals(from, Pages.end())) {
            Entry leaf = locate(from).pages().get(0);
            if (seenIn(leaf).cardinality() < Pages.sizeOf(leaf)) {
                turnTo(from, READ_AHEAD_PAGES);
                List<Entry> page = entries;
                BitSet skipped = seen;
                for (int i = skipped.nextClearBit(0); i < page.size(); i = skipped.nextClearBit(i + 1)) {
                    action.accept(page.get(i));
                }
            }
            from = leaf.key();
        }
    }

    /** The entries that stand for the leaves, in key order. Only branches are read. */
    List<Entry> leaves() {
        List<Entry> all = new ArrayList<>();
        byte[] from = new byte[0];
        while (!Arrays.equals(from, Pages.end())) {
            all.addAll(locate(from).pages());
            from = all.get(all.size() - 1).key();
        }
        return all;
    }

    long size() {
        return leaves().stream().mapToLong(Pages::sizeOf).sum();
    }

    /** The entries of the leaf that covers the key, for a caller that jumps about. */
    List<Entry> leafAt(byte[] key) {
        turnTo(key, 1);
        return entries;
    }

    private @Nullable Found find(byte[] key, boolean mark) {
        turnTo(key, READ_AHEAD_PAGES);
        int index = nearLast(key);
        if (index < 0) {
            return null;
        }
        last = index;
        Found found = new Found(entries.get(index), seen.get(index));
        if (mark) {
            seen.set(index);
        }
        return found;
    }

    /** A scan asks for the same key again, or for the next, far more often than for any other. */
    private int nearLast(byte[] key) {
        for (int index = last; index < Math.min(last + 2, entries.size()); index++) {
            if (Arrays.equals(entries.get(index).key(), key)) {
                return index;
            }
        }
        return indexOf(key, entries);
    }

    private void turnTo(byte[] key, int pages) {
        if (Entry.KEY_ORDER.compare(lower, key) <= 0 && Entry.KEY_ORDER.compare(key, upper) < 0) {
            return;
        }
        Siblings siblings = locate(key);
        Entry leaf = siblings.pages().get(0);
        List<Entry> cached = leaves.get(Pages.idOf(leaf));
        entries = cached == null ? load(siblings.pages(), pages) : cached;
        lower = siblings.lower();
        upper = leaf.key();
        seen = seenIn(leaf);
    }

    /** The leaf that covers the key, and those behind it in its branch. */
    private Siblings locate(byte[] key) {
        byte[] from = new byte[0];
        long branch = Pages.ROOT;
        while (true) {
            List<Entry> children = branches.computeIfAbsent(branch, store::read);
            int index = Math.abs(indexOf(key, children) + 1);
            from = index == 0 ? from : children.get(index - 1).key();
            if (children.get(index).mark() == Entry.Mark.LEAF) {
                return new Siblings(from, children.subList(index, children.size()));
            }
            branch = Pages.idOf(children.get(index));
        }
    }

    private List<Entry> load(List<Entry> siblings, int pages) {
        for (Iterator<List<Entry>> oldestFirst = leaves.values().iterator(); cachedBytes > CACHE_BYTES; ) {
            cachedBytes -= weight(oldestFirst.next());
            oldestFirst.remove();
        }
        List<Long> ids = siblings.stream()
                .limit(pages)
                .map(Pages::idOf)
                .filter(id -> !leaves.containsKey(id))
                .toList();
        List<List<Entry>> loaded = store.read(ids);
        for (int i = 0; i < ids.size(); i++) {
            leaves.put(ids.get(i), loaded.get(i));
            cachedBytes += weight(loaded.get(i));
        }
        return loaded.get(0);
    }

    BitSet seenIn(Entry leaf) {
        return seenByLeaf.computeIfAbsent(Pages.idOf(leaf), id -> new BitSet());
    }

    static int indexOf(byte[] key, List<Entry> page) {
        return Collections.binarySearch(page, Entry.absent(key), Entry.BY_KEY);
    }

    private static long weight(List<Entry> page) {
        return page.stream()
                .mapToLong(entry -> entry.packedBytes() + OBJECT_BYTES)
                .sum();
    }
}
