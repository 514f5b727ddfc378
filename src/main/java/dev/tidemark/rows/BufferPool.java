package dev.tidemark.rows;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Large arrays for use again. A frame lives too long for the young generation, so new ones would keep the collector
 * marking the whole heap. An array that is never given back is collected as usual.
 */
public final class BufferPool {
    public static final BufferPool SHARED =
            new BufferPool(Math.min(Runtime.getRuntime().maxMemory() / 8, 64 << 20));

    private static final int SMALLEST = 64 * 1024;

    /** The reference is soft, so that spare arrays never cause a full heap. */
    private record Spare(SoftReference<byte[]> array, int length) {}

    private final long mostBytes;
    private final Deque<Spare> newestFirst = new ArrayDeque<>();
    private long bytes;

    BufferPool(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /** An array of at least this length, and at most a quarter more. It may hold anything, such as another run's rows. */
    public byte[] take(int length) {
        if (length < SMALLEST || length > mostBytes) {
            return new byte[length];
        }
        byte[] spare = spare(length);
        // Rounded up, so that it also serves the next of about this length.
        int step = Integer.highestOneBit(length) / 8;
        return spare != null ? spare : new byte[(length + step - 1) / step * step];
    }

    /** Nobody may use the array afterwards. */
    public void giveBack(byte[] array) {
        if (array.length < SMALLEST || array.length > mostBytes) {
            return;
        }
        assert spoil(array);
        synchronized (this) {
            newestFirst.addFirst(new Spare(new SoftReference<>(array), array.length));
            bytes += array.length;
            while (bytes > mostBytes) {
                bytes -= newestFirst.removeLast().length();
            }
        }
    }

    private synchronized byte @Nullable [] spare(int length) {
        for (Iterator<Spare> spares = newestFirst.iterator(); spares.hasNext(); ) {
            Spare spare = spares.next();
            if (spare.length() >= length && spare.length() - length <= length / 4) {
                spares.remove();
                bytes -= spare.length();
                return spare.array().get();
            }
        }
        return null;
    }

    /** Under assertions, whoever still uses the array fails every time, and not only in a race. */
    private static boolean spoil(byte[] array) {
        Arrays.fill(array, (byte) '?');
        return true;
    }
}
