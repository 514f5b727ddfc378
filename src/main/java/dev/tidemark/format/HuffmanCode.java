package dev.tidemark.format;

import java.util.Arrays;
import java.util.PriorityQueue;

/** The canonical prefix code of RFC 1951 for symbols with given counts. */
final class HuffmanCode {
    private static final int LONGEST = 15;
    private static final int NODE_BITS = 10;

    private final int[] lengths;
    private final int[] codes;

    /** @param counts at least two of them above zero */
    HuffmanCode(int[] counts) {
        int[] found = depths(counts);
        // Counts that are more alike make a flatter tree.
        for (int[] flatter = counts; Arrays.stream(found).max().orElseThrow() > LONGEST; found = depths(flatter)) {
            flatter = Arrays.stream(flatter).map(count -> (count + 1) / 2).toArray();
        }
        lengths = found;
        codes = new int[counts.length];
        int next = 0;
        for (int length = 1; length <= LONGEST; length++, next <<= 1) {
            for (int symbol = 0; symbol < lengths.length; symbol++) {
                if (lengths[symbol] == length) {
                    codes[symbol] = Integer.reverse(next++) >>> (Integer.SIZE - length);
                }
            }
        }
    }

    /** In bits; 0 for a symbol that does not occur. */
    int length(int symbol) {
        return lengths[symbol];
    }

    /** With its first bit as the lowest. */
    int code(int symbol) {
        return codes[symbol];
    }

    private static int[] depths(int[] counts) {
        // Each entry is a weight, and below it the number of its node.
        PriorityQueue<Long> roots = new PriorityQueue<>();
        for (int symbol = 0; symbol < counts.length; symbol++) {
            if (counts[symbol] > 0) {
                roots.add((long) counts[symbol] << NODE_BITS | symbol);
            }
        }
        int[] parents = new int[2 * counts.length];
        int nodes = counts.length;
        for (; roots.size() > 1; nodes++) {
            long weight = 0;
            for (int child = 0; child < 2; child++) {
                long lightest = roots.remove();
                parents[(int) lightest & ((1 << NODE_BITS) - 1)] = nodes;
                weight += lightest >> NODE_BITS;
            }
            roots.add(weight << NODE_BITS | nodes);
        }
        int[] depths = new int[nodes];
        for (int node = nodes - 2; node >= 0; node--) {
            depths[node] = parents[node] == 0 ? 0 : depths[parents[node]] + 1;
        }
        return Arrays.copyOf(depths, counts.length);
    }
}
