package dev.tidemark.sink;

import dev.tidemark.format.KeyReader;
import dev.tidemark.rows.RowSchema;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** The rows of a run whose keys come again later in it. Its memory is a bit for each row, and a fixed number of keys. */
final class SupersededRows {
    static final SupersededRows NONE = new SupersededRows();

    private static final int KEYS_AT_ONCE = 200_000;

    private final Map<Integer, BitSet> byPackage = new HashMap<>();

    /** Some packages of a run, which can be read any number of times. */
    interface Packages {
        void forEach(StoredRun.LineReader reader) throws IOException;
    }

    private record Place(int packageNumber, int record) {}

    private SupersededRows() {}

    /**
     * Many keys are taken in several passes, each for a share of their hashes.
     *
     * @param distinct the first rows, among which no key comes twice; they cost no memory, so they may be a whole load
     * @param later the rows behind those
     */
    static SupersededRows find(RowSchema schema, Packages distinct, Packages later, long laterRows) throws IOException {
        SupersededRows found = new SupersededRows();
        KeyReader keys = new KeyReader(schema);
        long passes = (laterRows + KEYS_AT_ONCE - 1) / KEYS_AT_ONCE;
        for (long pass = 0; pass < passes; pass++) {
            long share = pass;
            Map<String, Place> newest = new HashMap<>();
            later.forEach((ndjson, start, number, record) -> keys.read(ndjson, start, key -> {
                Place earlier = Math.floorMod(key.hashCode(), passes) == share
                        ? newest.put(key, new Place(number, record))
                        : null;
                if (earlier != null) {
                    found.add(earlier.packageNumber(), earlier.record());
                }
            }));
            distinct.forEach((ndjson, start, number, record) -> keys.read(ndjson, start, key -> {
                if (newest.containsKey(key)) {
                    found.add(number, record);
                }
            }));
        }
        return found;
    }

    boolean isEmpty() {
        return byPackage.isEmpty();
    }

    boolean contains(int packageNumber, int record) {
        BitSet records = byPackage.get(packageNumber);
        return records != null && records.get(record);
    }

    private void add(int packageNumber, int record) {
        byPackage.computeIfAbsent(packageNumber, any -> new BitSet()).set(record);
    }
}
