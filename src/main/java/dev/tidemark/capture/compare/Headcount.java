package dev.tidemark.capture.compare;

import dev.tidemark.capture.compare.postgres.AgedTable;
import dev.tidemark.rows.RowCursor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Marks as seen each entry whose row the source still has, without reading all keys.
 *
 * <p>Each row is in the ledger or among the added keys, so one count tells exactly how many entries have lost their
 * row. Counts over ranges of keys then tell where to look. That is only a guess, since the source may sort otherwise
 * than the ledger: it stands if looking those entries up finds as many gone as the count demands.
 */
final class Headcount {
    private static final int MOST_RANGES = 4096;
    private static final int FEWEST_KEYS_A_RANGE = 64;

    /** Looking a key up costs about as much as reading this many in order. */
    private static final int COST_OF_A_LOOKUP = 8;

    /**
     * The end of a range.
     *
     * @param range its number; -1 before the first
     * @param entries the ledger's entries up to here
     * @param gone how many more these and the added keys are than the source's rows
     */
    private record Bound(int range, long entries, long gone) {}

    private final AgedTable table;
    private final Lookup lookup;
    private final Ordinals ordinals;
    private final RowKeys keys;
    private final FewKeys added;
    private long foundGone;

    /**
     * @param keys for rows that have only the key's columns
     * @param added the keys of the source's rows that the ledger lacks
     */
    Headcount(AgedTable table, Lookup lookup, RowKeys keys, FewKeys added) {
        this.table = table;
        this.lookup = lookup;
        this.keys = keys;
        this.added = added;
        ordinals = new Ordinals(lookup);
    }

    /** Returns false if the source has rows that are neither in the ledger nor added. */
    boolean take() {
        long rows = table.count();
        long gone = ordinals.size() + added.count() - rows;
        List<Ordinals.Stretch> suspects = gone > 0 && added.hasAll() ? suspects(rows, gone) : List.of();
        long lookups = suspects.stream().mapToLong(one -> one.to() - one.from()).sum();
        if (lookups * COST_OF_A_LOOKUP > rows || lookUp(suspects) != gone) {
            return seeEveryKey() == added.count();
        }
        long from = 0;
        for (Ordinals.Stretch suspect : suspects) {
            ordinals.see(new Ordinals.Stretch(from, suspect.from()));
            from = suspect.to();
        }
        ordinals.see(new Ordinals.Stretch(from, ordinals.size()));
        return true;
    }

    /** In key order. Empty if the source's order is not the ledger's. */
    private List<Ordinals.Stretch> suspects(long rows, long gone) {
        long step = Math.max(FEWEST_KEYS_A_RANGE, rows / MOST_RANGES);
        List<byte[]> ends = new ArrayList<>();
        try (RowCursor found = table.everyNthKey(step)) {
            while (found.next()) {
                ends.add(keys.of(found));
            }
        }
        Ranges ranges = new Ranges(ends, step);
        if (IntStream.range(1, ends.size()).allMatch(i -> Entry.KEY_ORDER.compare(ends.get(i - 1), ends.get(i)) < 0)) {
            ranges.bisect(new Bound(-1, 0, 0), new Bound(ends.size(), ordinals.size(), gone));
        }
        return ranges.suspects;
    }

    /** Returns how many of the entries have no row. */
    private long lookUp(List<Ordinals.Stretch> suspects) {
        KeyBatches batches = new KeyBatches(keys, (batch, values) -> {
            try (RowCursor found = table.keysAmong(values)) {
                while (found.next()) {
                    byte[] key = keys.of(found);
                    if (batch.remove(key)) {
                        lookup.see(key);
                    }
                }
            }
            foundGone += batch.size();
        });
        suspects.forEach(suspect -> ordinals.forEach(suspect, batches::add));
        batches.flush();
        return foundGone;
    }

    /** Returns how many of the source's keys the ledger lacks. */
    private long seeEveryKey() {
        long unknown = 0;
        try (RowCursor found = table.keys()) {
            while (found.next()) {
                unknown += lookup.see(keys.of(found)) == null ? 1 : 0;
            }
        }
        return unknown;
    }

    /** The source's keys in ranges of equal size, but for the last. */
    private final class Ranges {
        private final List<Ordinals.Stretch> suspects = new ArrayList<>();
        private final List<byte[]> addedKeys = added.sorted();
        private final List<byte[]> ends;
        private final long step;

        Ranges(List<byte[]> ends, long step) {
            this.ends = ends;
            this.step = step;
        }

        /** Each bound costs a page of the ledger, so only those on the way to a loss are worked out. */
        void bisect(Bound low, Bound high) {
            if (high.gone() <= low.gone()) {
                return;
            }
            if (high.range() == low.range() + 1) {
                suspects.add(new Ordinals.Stretch(low.entries(), high.entries()));
                return;
            }
            int range = Math.floorDiv(low.range() + high.range(), 2);
            byte[] end = ends.get(range);
            long entries = ordinals.countUpTo(end);
            long expected = entries + Ordinals.upTo(Collections.binarySearch(addedKeys, end, Entry.KEY_ORDER));
            Bound middle = new Bound(range, entries, expected - (range + 1) * step);
            bisect(low, middle);
            bisect(middle, high);
        }
    }
}
