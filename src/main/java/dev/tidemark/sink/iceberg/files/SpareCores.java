package dev.tidemark.sink.iceberg.files;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.util.ReflectionUtils;

/** Threads that help a caller to write files. All tables share them, since each writer needs a part of the heap. */
public final class SpareCores implements AutoCloseable {
    private static final long HEAP_PER_WRITER = 96L * 1024 * 1024;
    private static final Semaphore FREE = new Semaphore((int) Math.max(
            0,
            Math.min(
                            Runtime.getRuntime().availableProcessors(),
                            Runtime.getRuntime().maxMemory() / HEAP_PER_WRITER)
                    - 1));
    private static final Executor THREADS = new SimpleAsyncTaskExecutor("iceberg-writer-");

    private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();
    private int taken;

    /** Takes those that are free now, and waits for none. */
    public SpareCores(long wanted) {
        while (taken < wanted && FREE.tryAcquire()) {
            taken++;
        }
    }

    /** With the caller's own. */
    public int threads() {
        return taken + 1;
    }

    /** Runs the first job on the caller's thread. Returns or fails only when all have ended. */
    public void run(List<Runnable> jobs) {
        List<CompletableFuture<Void>> helpers = new ArrayList<>();
        attempt(() -> {
            jobs.stream().skip(1).forEach(job -> helpers.add(CompletableFuture.runAsync(() -> attempt(job), THREADS)));
            jobs.get(0).run();
        });
        helpers.forEach(CompletableFuture::join);
        Throwable failure = firstFailure.get();
        if (failure != null) {
            ReflectionUtils.rethrowRuntimeException(failure);
        }
    }

    /** A job calls this as it goes, and so ends once another has failed. */
    public void stopIfFailed() {
        if (firstFailure.get() != null) {
            throw new CancellationException();
        }
    }

    @Override
    public void close() {
        FREE.release(taken);
    }

    private void attempt(Runnable job) {
        try {
            job.run();
        } catch (RuntimeException | Error e) {
            firstFailure.compareAndSet(null, e);
        }
    }
}
