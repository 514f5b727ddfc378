package dev.tidemark.capture.compare;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds keys in pages that do not change meanwhile, and remembers in one bit each which were asked for. Keys may come
 * in any order. Whatever a source's collation, neighbours share a prefix, so a small cache reads most pages once.
 */
final class Lookup {
    private static final int READ_AHEAD_PAGES = 8;
    private static final int EXTENTS_AT_ONCE = 2000;
    private static final long CACHE_BYTES = 16 * 1024 * 1024;
    private static final int OBJECT_BYTES = 48;

    /** @param again whether the key was asked for before */
    record Found(Entry entry, boolean again) {}

    private final Pages pages;
    private final TreeMap<byte[], Pages.Page> cache = new TreeMap<>(Entry.KEY_ORDER);
    private final Deque<Pages.Page> oldestFirst = new ArrayDeque<>();
    private final Map<byte[], BitSet> askedByPage = new TreeMap<>(Entry.KEY_ORDER);
    private long cachedBytes;
    private Pages.Page current = new Pages.Page(new byte[0], new byte[0], List.of());
    private BitSet asked = new BitSet();

    Lookup(Pages pages) {
        this.pages = pages;
    }

    @Nullable
    Found find(byte[] key) {
        turnTo(key);
        int index = Collections.binarySearch(current.entries(), Entry.absent(key), Entry.BY_KEY);
        if (index < 0) {
            return null;
        }
        boolean again = asked.get(index);
        asked.set(index);
        return new Found(current.entries().get(index), again);
    }

    /** The entries that nobody asked for. Only the pages that have some are read. */
    void forEachOther(Consumer<Entry> action) {
        byte[] lower = new byte[0];
        List<Pages.Extent> extents;
        do {
            extents = pages.extentsBehind(lower, EXTENTS_AT_ONCE);
            for (Pages.Extent extent : extents) {
                if (askedIn(extent.upper()).cardinality() < extent.entryCount()) {
                    turnTo(lower);
                    for (int i = asked.nextClearBit(0); i < current.entries().size(); i = asked.nextClearBit(i + 1)) {
                        action.accept(current.entries().get(i));
                    }
                }
                lower = extent.upper();
            }
        } while (extents.size() == EXTENTS_AT_ONCE);
    }

    private void turnTo(byte[] key) {
        if (!current.covers(key)) {
            Map.Entry<byte[], Pages.Page> cached = cache.higherEntry(key);
            current = cached != null && cached.getValue().covers(key) ? cached.getValue() : load(key);
            asked = askedIn(current.upper());
        }
    }

    private BitSet askedIn(byte[] upper) {
        return askedByPage.computeIfAbsent(upper, page -> new BitSet());
    }

    private Pages.Page load(byte[] key) {
        while (cachedBytes > CACHE_BYTES) {
            Pages.Page oldest = oldestFirst.removeFirst();
            cache.remove(oldest.upper());
            cachedBytes -= weight(oldest);
        }
        List<Pages.Page> loaded = pages.from(key, READ_AHEAD_PAGES);
        for (Pages.Page page : loaded) {
            if (cache.putIfAbsent(page.upper(), page) == null) {
                oldestFirst.addLast(page);
                cachedBytes += weight(page);
            }
        }
        return loaded.get(0);
    }

    private static long weight(Pages.Page page) {
        return page.entries().stream()
                .mapToLong(entry -> entry.packedBytes() + OBJECT_BYTES)
                .sum();
    }
}
