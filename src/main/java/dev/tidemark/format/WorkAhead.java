package dev.tidemark.format;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Has other processors make the next pieces of a download, and uses them in their order on the caller's thread. All
 * downloads share a few places for such pieces. One that finds none free does its own work.
 */
public final class WorkAhead implements AutoCloseable {
    private static final int MOST_AHEAD = 4;
    private static final Semaphore PLACES = new Semaphore(4 * MOST_AHEAD);
    private static final Executor WORKERS = workers();

    /** Takes a piece that has been made. */
    public interface Use {
        void accept(byte[] piece) throws IOException;
    }

    private record Piece(FutureTask<byte[]> making, Use use) {}

    private final Deque<Piece> pieces = new ArrayDeque<>();

    private static Executor workers() {
        CustomizableThreadFactory threads = new CustomizableThreadFactory("download-");
        threads.setDaemon(true);
        return Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors(), threads);
    }

    public void add(Supplier<byte[]> work, Use use) throws IOException {
        if (pieces.size() == MOST_AHEAD) {
            useNext();
        }
        if (PLACES.tryAcquire()) {
            FutureTask<byte[]> making = new FutureTask<>(work::get);
            pieces.add(new Piece(making, use));
            WORKERS.execute(making);
        } else {
            drain();
            use.accept(work.get());
        }
    }

    /** Uses all pieces that have been added. */
    public void drain() throws IOException {
        while (!pieces.isEmpty()) {
            useNext();
        }
    }

    /** Drops the pieces that have not been used. */
    @Override
    public void close() {
        pieces.forEach(piece -> piece.making().cancel(false));
        PLACES.release(pieces.size());
        pieces.clear();
    }

    private void useNext() throws IOException {
        Piece next = pieces.remove();
        PLACES.release();
        // This does nothing if a worker has begun.
        next.making().run();
        try {
            next.use().accept(next.making().get());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }
}
