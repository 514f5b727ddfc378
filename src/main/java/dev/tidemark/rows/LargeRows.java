package dev.tidemark.rows;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A row is held several times on its way, so a few large ones would fill the heap. They take turns, a row at a time. */
public final class LargeRows {
    /** Up to this size a row needs no turn. */
    public static final int THRESHOLD = 512 * 1024;

    public static final Turn NO_TURN = () -> {};

    private static final int HEAP_PER_ROW_BYTE = 16;
    private static final int SHARE =
            (int) Math.min(Runtime.getRuntime().maxMemory() / HEAP_PER_ROW_BYTE, Integer.MAX_VALUE);
    private static final Duration LONGEST_TURN = Duration.ofSeconds(20);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

    /** The most JSON that one row may become. A control character takes six bytes there, so the source's limit does not bound it. */
    static final int MOST_JSON_BYTES = (int) Math.min(Runtime.getRuntime().maxMemory() / 10, 1 << 30);

    /** Rows from a source have a share of their own, so that readers hold up no extraction. It leaves them room to grow as JSON. */
    public static final LargeRows FROM_SOURCE = new LargeRows(SHARE / 4, LONGEST_TURN, LONGEST_WAIT);

    public static final LargeRows FROM_SPILL = new LargeRows(SHARE, LONGEST_TURN, LONGEST_WAIT);

    /** Whoever sends a row is many calls away from whoever took its turn, but on the same thread. */
    private static final ThreadLocal<Held> CURRENT = new ThreadLocal<>();

    private final int share;
    private final Duration longestTurn;
    private final Duration longestWait;
    private final Semaphore room;

    /** Close it once, on the thread that took it, when nothing holds the row any more. */
    public interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    private record Held(Semaphore room, int weight, long dueNanos) implements Turn {
        @Override
        public void close() {
            CURRENT.remove();
            room.release(weight);
        }
    }

    LargeRows(int share, Duration longestTurn, Duration longestWait) {
        this.share = share;
        this.longestTurn = longestTurn;
        this.longestWait = longestWait;
        room = new Semaphore(share, true);
    }

    /**
     * The error for a row that a source must not send.
     *
     * @param columns those that may be the cause
     * @param size SQL for their size in a row
     */
    public static Problem aboveLimit(List<String> columns, String size) {
        return ProblemCode.TOO_LARGE.because(
                "A row is larger than tidemark.source.max-row-size, because of the column '"
                        + String.join("' or '", columns)
                        + "'. To find the row, select its key in the source with ORDER BY " + size
                        + " DESC LIMIT 1. Shorten the value, leave the column out, or raise that setting and the heap.");
    }

    static Problem tooLargeAsJson(String column) {
        return ProblemCode.TOO_LARGE.because(
                "As JSON, the column '" + column + "' makes a row larger than the " + MOST_JSON_BYTES
                        + " bytes that a tenth of the heap allows."
                        + " To find the row, sort the source by that column's length. Shorten the value, leave the column out, or raise the heap.");
    }

    /** Names the column if it was too large for a {@link JsonBuffer}, and gives any other problem back. */
    public static Problem blame(Problem problem, String column) {
        return problem.code() == ProblemCode.TOO_LARGE ? tooLargeAsJson(column) : problem;
    }

    /** A sender to a client calls this. It throws if this thread's turn has lasted too long, and others wait for theirs. */
    public static void giveWayIfSlow() {
        Held held = CURRENT.get();
        if (held != null
                && System.nanoTime() - held.dueNanos() > 0
                && held.room().hasQueuedThreads()) {
            throw ProblemCode.TOO_MANY_RUNS.because(
                    "The reader took a large row so slowly that it held up others. Ask again, or raise the heap.");
        }
    }

    /** A row that is larger than the whole share goes alone. */
    public Turn awaitTurn(int bytes) {
        if (bytes <= THRESHOLD) {
            return NO_TURN;
        }
        int weight = Math.min(bytes, share);
        try {
            if (room.tryAcquire(weight, longestWait.toMillis(), TimeUnit.MILLISECONDS)) {
                Held held = new Held(room, weight, System.nanoTime() + longestTurn.toNanos());
                CURRENT.set(held);
                return held;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw ProblemCode.TOO_MANY_RUNS.because(
                "Other large rows hold this instance's memory. Ask again shortly, or raise the heap.");
    }
}
