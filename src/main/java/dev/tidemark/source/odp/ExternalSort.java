package dev.tidemark.source.odp;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** Sorts records by key, and those of one key by arrival. What memory does not hold is merged from disk. */
public final class ExternalSort implements AutoCloseable {
    private static final int MEMORY_BYTES = 16 * 1024 * 1024;
    private static final int OBJECT_BYTES = 64;
    private static final int BUFFER_BYTES = 16 * 1024;
    private static final Comparator<byte[]> KEY_ORDER = Arrays::compareUnsigned;

    @SuppressWarnings("ArrayRecordComponent")
    public record Entry(byte[] key, byte[] body) {}

    private final long maxBytes;
    private final List<Entry> inMemory = new ArrayList<>();
    private final List<Part> onDisk = new ArrayList<>();
    private long memoryBytes;
    private @Nullable ScratchFile file;

    public ExternalSort(DataSize maxSize) {
        maxBytes = maxSize.toBytes();
    }

    /** A key's sort order. A number's length comes first, so that ids ascend. */
    public static byte[] keyOf(Row row, int[] positions, JsonBuffer scratch) {
        scratch.truncate(0);
        for (int position : positions) {
            int rank = scratch.size();
            scratch.put('\0');
            row.writeJson(position, scratch);
            if (scratch.array()[rank + 1] != '"') {
                scratch.array()[rank] = (byte) Math.min(scratch.size() - rank, Byte.MAX_VALUE);
            }
            scratch.put('\0');
        }
        return Arrays.copyOf(scratch.array(), scratch.size());
    }

    public void add(byte[] key, JsonBuffer body) {
        inMemory.add(new Entry(key, Arrays.copyOf(body.array(), body.size())));
        memoryBytes += key.length + body.size() + OBJECT_BYTES;
        if (memoryBytes >= MEMORY_BYTES) {
            moveToDisk();
        }
    }

    /** Ends the adding. */
    public Iterator<Entry> sorted() {
        if (file == null) {
            sortMemory();
            return inMemory.iterator();
        }
        moveToDisk();
        PriorityQueue<Part> heads = new PriorityQueue<>(
                Comparator.comparing((Part part) -> part.key, KEY_ORDER).thenComparingInt(part -> part.number));
        onDisk.stream().filter(Part::advance).forEach(heads::add);
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !heads.isEmpty();
            }

            @Override
            public Entry next() {
                Part first = heads.remove();
                Entry record = new Entry(first.key, first.read());
                if (first.advance()) {
                    heads.add(first);
                }
                return record;
            }
        };
    }

    private void sortMemory() {
        inMemory.sort(Comparator.comparing(Entry::key, KEY_ORDER));
    }

    private void moveToDisk() {
        sortMemory();
        try {
            if (file == null) {
                file = new ScratchFile();
            }
            long start = file.size();
            if (start + memoryBytes > maxBytes) {
                throw ProblemCode.TOO_LARGE.because("Sorting this read from SAP takes more temporary disk than"
                        + " tidemark.odp.max-stage-size allows. Raise it, or subscribe to fewer columns.");
            }
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(file.output(), 4 * BUFFER_BYTES));
            for (Entry record : inMemory) {
                out.writeInt(record.key().length);
                out.write(record.key());
                out.writeInt(record.body().length);
                out.write(record.body());
            }
            out.flush();
            onDisk.add(new Part(onDisk.size(), file.inputFrom(start), inMemory.size()));
        } catch (IOException e) {
            throw diskFailed();
        }
        inMemory.clear();
        memoryBytes = 0;
    }

    private static Problem diskFailed() {
        return ProblemCode.SPILL_FULL.because("The temporary folder (java.io.tmpdir), where rows from SAP are sorted,"
                + " is full or cannot be used. Give it room, then ask again.");
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw diskFailed();
        }
    }

    /** One sorted stretch of the file. Only its next key is in memory, since rows may be large. */
    private static final class Part {
        private final int number;
        private final DataInputStream in;
        private int left;
        private byte[] key = new byte[0];

        Part(int number, InputStream in, int records) {
            this.number = number;
            this.in = new DataInputStream(new BufferedInputStream(in, BUFFER_BYTES));
            this.left = records;
        }

        boolean advance() {
            if (left == 0) {
                return false;
            }
            left--;
            key = read();
            return true;
        }

        byte[] read() {
            try {
                byte[] bytes = new byte[in.readInt()];
                in.readFully(bytes);
                return bytes;
            } catch (IOException e) {
                throw diskFailed();
            }
        }
    }
}
