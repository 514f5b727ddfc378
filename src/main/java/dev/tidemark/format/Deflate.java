package dev.tidemark.format;

import java.util.Arrays;

/**
 * Compresses bytes into a block of RFC 1951. It tries one earlier place for each match, which takes a fraction of the
 * time of zlib's fastest level, and suits rows that repeat their field names. A block refers to no other and ends on a
 * whole byte, so blocks can be made side by side and joined.
 */
public final class Deflate {
    private static final int WINDOW = 32 * 1024;
    private static final int SHORTEST_MATCH = 4;

    /** One less than the format allows, whose longest match has a symbol of its own. */
    private static final int LONGEST_MATCH = 257;

    private static final int HASH_BITS = 13;
    private static final int END_OF_BLOCK = 256;
    private static final int FIRST_LENGTH = 257;
    private static final int SYMBOLS = 286;
    private static final int DISTANCES = 30;

    /** Covers the code lengths, and the empty block at the end. */
    private static final int FRAMING_BYTES = 192;

    private final byte[] plain;
    private final int size;
    private final int[] symbolCounts = new int[SYMBOLS];
    private final int[] distanceCounts = new int[DISTANCES];

    /** Three numbers for each match: where it starts, its length less 3, and its distance less 1. */
    private int[] matches = new int[3 * 1024];

    private int matchesEnd;
    private byte[] out = {};
    private int written;
    private long pending;
    private int pendingBits;

    private Deflate(byte[] plain, int size) {
        this.plain = plain;
        this.size = size;
    }

    /** A block that is not the last of its stream. */
    public static byte[] block(byte[] plain, int size) {
        Deflate deflate = new Deflate(plain, size);
        deflate.findMatches();
        return deflate.encode();
    }

    /** An empty block that ends a stream. */
    public static byte[] lastBlock() {
        return new byte[] {3, 0};
    }

    private void findMatches() {
        int[] lastSeen = new int[1 << HASH_BITS];
        int literals = 0;
        int at = 1;
        while (at <= size - Long.BYTES) {
            long word = Words.at(plain, at);
            // Six bytes are hashed, since a shorter match saves little.
            int slot = (int) (Words.hash(word << 16) >>> (Long.SIZE - HASH_BITS));
            int earlier = lastSeen[slot];
            lastSeen[slot] = at;
            if ((int) Words.at(plain, earlier) == (int) word && at - earlier <= WINDOW) {
                int length = matchLength(earlier, at);
                countLiterals(literals, at);
                addMatch(at, length - 3, at - earlier - 1);
                at += length;
                literals = at;
            } else {
                // The longer nothing has matched, the fewer places are tried.
                at += 1 + ((at - literals) >> 5);
            }
        }
        countLiterals(literals, size);
    }

    private int matchLength(int earlier, int at) {
        int most = Math.min(LONGEST_MATCH, size - at);
        int length = SHORTEST_MATCH;
        for (; length + Long.BYTES <= most; length += Long.BYTES) {
            long difference = Words.at(plain, earlier + length) ^ Words.at(plain, at + length);
            if (difference != 0) {
                return length + (Long.numberOfTrailingZeros(difference) >>> 3);
            }
        }
        return length;
    }

    private void countLiterals(int from, int to) {
        for (int at = from; at < to; at++) {
            symbolCounts[plain[at] & 0xff]++;
        }
    }

    private void addMatch(int start, int length, int distance) {
        if (matchesEnd == matches.length) {
            matches = Arrays.copyOf(matches, 2 * matchesEnd);
        }
        matches[matchesEnd++] = start;
        matches[matchesEnd++] = length;
        matches[matchesEnd++] = distance;
        symbolCounts[FIRST_LENGTH + symbolOf(length, 2)]++;
        distanceCounts[symbolOf(distance, 1)]++;
    }

    /** A length's symbol tells the 2 bits below its highest, and a distance's 1. The others follow as they are. */
    private static int extraBits(int value, int told) {
        return Math.max(0, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(value) - told);
    }

    private static int symbolOf(int value, int told) {
        int extra = extraBits(value, told);
        return (extra << told) + (value >> extra);
    }

    private byte[] encode() {
        // A code needs two symbols, whatever the block holds.
        symbolCounts[END_OF_BLOCK]++;
        symbolCounts[0]++;
        distanceCounts[0]++;
        distanceCounts[1]++;
        HuffmanCode symbols = new HuffmanCode(symbolCounts);
        HuffmanCode distances = new HuffmanCode(distanceCounts);
        long bits = 0;
        for (int symbol = 0; symbol < SYMBOLS; symbol++) {
            bits += (long) symbolCounts[symbol] * symbols.length(symbol);
        }
        // A match has at most 33 more bits, for its distance and the rest of its length.
        out = new byte[(int) (bits / Byte.SIZE) + matchesEnd / 3 * 5 + FRAMING_BYTES];
        putHeader(symbols, distances);
        int at = 0;
        for (int match = 0; match < matchesEnd; match += 3) {
            putLiterals(at, matches[match], symbols);
            putRanged(matches[match + 1], 2, symbols, FIRST_LENGTH);
            putRanged(matches[match + 2], 1, distances, 0);
            at = matches[match] + matches[match + 1] + 3;
        }
        putLiterals(at, size, symbols);
        put(symbols.code(END_OF_BLOCK), symbols.length(END_OF_BLOCK));
        putEmptyStoredBlock();
        return Arrays.copyOf(out, written);
    }

    /** Each code length takes four bits here. The format's shorter spellings would save a hundred bytes a block. */
    private void putHeader(HuffmanCode symbols, HuffmanCode distances) {
        // The block is not the last, and has codes of its own.
        put(0b100, 3);
        put(SYMBOLS - FIRST_LENGTH, 5);
        put(DISTANCES - 1, 5);
        // All 19 spellings of a length are listed, and the first three, which repeat one, are unused.
        put(19 - 4, 4);
        for (int spelling = 0; spelling < 19; spelling++) {
            put(spelling < 3 ? 0 : 4, 3);
        }
        for (int symbol = 0; symbol < SYMBOLS + DISTANCES; symbol++) {
            int length = symbol < SYMBOLS ? symbols.length(symbol) : distances.length(symbol - SYMBOLS);
            put(Integer.reverse(length) >>> (Integer.SIZE - 4), 4);
        }
    }

    private void putLiterals(int from, int to, HuffmanCode symbols) {
        int at = from;
        for (; at + 1 < to; at += 2) {
            int first = plain[at] & 0xff;
            int second = plain[at + 1] & 0xff;
            int bits = symbols.length(first);
            put(symbols.code(first) | symbols.code(second) << bits, bits + symbols.length(second));
        }
        if (at < to) {
            put(symbols.code(plain[at] & 0xff), symbols.length(plain[at] & 0xff));
        }
    }

    private void putRanged(int value, int told, HuffmanCode code, int firstSymbol) {
        int symbol = firstSymbol + symbolOf(value, told);
        int extra = extraBits(value, told);
        int bits = code.length(symbol);
        put(code.code(symbol) | (value & ((1 << extra) - 1)) << bits, bits + extra);
    }

    /** Only a stored block may pad to a whole byte. It has a length of 0, and that length's complement. */
    private void putEmptyStoredBlock() {
        put(0, 3);
        put(0, -pendingBits & 7);
        put(0, 16);
        put(0xffff, 16);
    }

    private void put(int value, int bits) {
        long word = pending | (long) value << pendingBits;
        int all = pendingBits + bits;
        Words.set(out, written, word);
        written += all >>> 3;
        pending = word >>> (all & ~7);
        pendingBits = all & 7;
    }
}
