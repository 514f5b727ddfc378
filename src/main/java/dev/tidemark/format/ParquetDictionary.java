package dev.tidemark.format;

import dev.tidemark.rows.JsonBuffer;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.jspecify.annotations.Nullable;

/** The distinct values of one column in a row group, for as long as they are few. */
final class ParquetDictionary {
    /** Stands for the width of values that each begin with their length. */
    static final int VARIABLE = 0;

    /** Pages of version 1 name it so. */
    @SuppressWarnings("deprecation")
    static final Encoding ENCODING = Encoding.PLAIN_DICTIONARY;

    private static final int MOST_ENTRIES = 8192;

    private final int width;
    private final int mostBytes;
    private final JsonBuffer entries = new JsonBuffer(0);

    /** Where each entry starts, and where the last one ends. */
    private final int[] starts;

    /** A hash table of the entries' numbers, counted from 1. */
    private final int[] slots;

    private int count;
    private int countInUse;
    private long bytesSeen;
    private boolean full;

    ParquetDictionary(int width, int mostBytes) {
        this.width = width;
        this.mostBytes = mostBytes;
        starts = new int[Math.min(MOST_ENTRIES, mostBytes / Integer.BYTES) + 1];
        slots = new int[4 * Integer.highestOneBit(starts.length)];
    }

    /** The page's values as numbers of entries. Null from the first page on whose values repeat too little. */
    @Nullable
    BytesInput encode(byte[] plain, int size, int values) throws IOException {
        // Readers expect no page with a dictionary behind one without.
        full |= values == 0 && count == 0;
        if (full) {
            return null;
        }
        bytesSeen += size;
        long room = Math.min(mostBytes, bytesSeen / 2);
        int[] numbers = new int[values];
        for (int value = 0, at = 0; value < values; value++) {
            int end = at + (width == VARIABLE ? Integer.BYTES + Words.intAt(plain, at) : width);
            int slot = slotOf(plain, at, end);
            if (slots[slot] == 0) {
                full = count + 1 == starts.length || entries.size() + end - at > room;
                if (full) {
                    return null;
                }
                entries.put(plain, at, end - at);
                starts[++count] = entries.size();
                slots[slot] = count;
            }
            numbers[value] = slots[slot] - 1;
            at = end;
        }
        countInUse = count;
        return packed(numbers);
    }

    void writeTo(PageWriter pages) throws IOException {
        if (countInUse > 0) {
            pages.writeDictionaryPage(
                    new DictionaryPage(BytesInput.from(entries.array(), 0, starts[countInUse]), countInUse, ENCODING));
        }
    }

    /** The slot that has this value, or the free one where it belongs. */
    private int slotOf(byte[] plain, int from, int to) {
        int slot = (int) (Words.hash(plain, from, to) >>> Long.numberOfLeadingZeros(slots.length - 1L));
        while (slots[slot] != 0
                && !Arrays.equals(entries.array(), starts[slots[slot] - 1], starts[slots[slot]], plain, from, to)) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private BytesInput packed(int[] numbers) throws IOException {
        int bits = BytesUtils.getWidthFromMaxInt(count - 1);
        try (RunLengthBitPackingHybridEncoder encoder =
                new RunLengthBitPackingHybridEncoder(bits, 64, 64 * 1024, HeapByteBufferAllocator.getInstance())) {
            for (int number : numbers) {
                encoder.writeInt(number);
            }
            return BytesInput.concat(
                    BytesInput.from(new byte[] {(byte) bits}),
                    encoder.toBytes().copy(HeapByteBufferAllocator.getInstance(), buffer -> {}));
        }
    }
}
