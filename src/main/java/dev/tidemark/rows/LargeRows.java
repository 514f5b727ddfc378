package dev.tidemark.rows;

import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * A row is held several times on its way, so a few large ones would fill the heap. They take turns, a row at a time.
 * Each direction has its own share, so that a slow reader never holds up an extraction.
 */
@SuppressWarnings("ImmutableEnumChecker") // There is one heap, whatever else there are several of.
public enum LargeRows {
    FROM_SOURCE,
    FROM_SPILL;

    /** Up to this size a row needs no turn. */
    public static final int THRESHOLD = 512 * 1024;

    public static final Turn NO_TURN = () -> {};

    private static final int HEAP_PER_ROW_BYTE = 16;
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final int share = (int) Math.min(Runtime.getRuntime().maxMemory() / HEAP_PER_ROW_BYTE, Integer.MAX_VALUE);
    private final Semaphore room = new Semaphore(share, true);

    /** Close it once, when nothing holds the row any more. */
    public interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    /** A row that is larger than the whole share goes alone. */
    public Turn awaitTurn(int bytes) {
        if (bytes <= THRESHOLD) {
            return NO_TURN;
        }
        int weight = Math.min(bytes, share);
        try {
            if (room.tryAcquire(weight, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                return () -> room.release(weight);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw ProblemCode.TOO_MANY_RUNS.because(
                "Slow readers of large rows hold this instance's memory. Ask again shortly, or raise the heap.");
    }
}
