package dev.tidemark.capture.compare;

import java.util.List;
import java.util.function.Consumer;

/** The entries of a {@link Lookup}, numbered from 0 in key order. Branches know their leaves' sizes, so few are read. */
final class Ordinals {

    /** The numbers from {@code from} to just below {@code to}. */
    record Stretch(long from, long to) {}

    /** Takes a part of a leaf, by the indexes within it. */
    private interface LeafPart {
        void accept(int leaf, int from, int to);
    }

    private final Lookup lookup;
    private final List<Entry> leaves;
    private final long[] before;

    Ordinals(Lookup lookup) {
        this.lookup = lookup;
        leaves = lookup.leaves();
        before = new long[leaves.size() + 1];
        for (int i = 0; i < leaves.size(); i++) {
            before[i + 1] = before[i] + Pages.sizeOf(leaves.get(i));
        }
    }

    long size() {
        return before[leaves.size()];
    }

    /** The number of elements up to a key and including it, from the result of a binary search for it. */
    static int upTo(int searched) {
        return Math.abs(searched + 1);
    }

    long countUpTo(byte[] key) {
        return before[upTo(Lookup.indexOf(key, leaves))] + upTo(Lookup.indexOf(key, lookup.leafAt(key)));
    }

    void forEach(Stretch stretch, Consumer<Entry> action) {
        walk(
                stretch,
                (leaf, from, to) -> lookup.leafAt(
                                leaf == 0 ? new byte[0] : leaves.get(leaf - 1).key())
                        .subList(from, to)
                        .forEach(action));
    }

    /** Marks the entries as seen, without reading them. */
    void see(Stretch stretch) {
        walk(stretch, (leaf, from, to) -> lookup.seenIn(leaves.get(leaf)).set(from, to));
    }

    private void walk(Stretch stretch, LeafPart action) {
        for (int leaf = 0; leaf < leaves.size() && before[leaf] < stretch.to(); leaf++) {
            long from = Math.max(stretch.from(), before[leaf]);
            long to = Math.min(stretch.to(), before[leaf + 1]);
            if (from < to) {
                action.accept(leaf, (int) (from - before[leaf]), (int) (to - before[leaf]));
            }
        }
    }
}
