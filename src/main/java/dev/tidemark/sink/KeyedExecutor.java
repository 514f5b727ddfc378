package dev.tidemark.sink;

import dev.tidemark.problem.Failures;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Does background work for one key at a time. Requests that come meanwhile share one more turn, which starts after each
 * of them was made.
 */
public final class KeyedExecutor<K> implements AutoCloseable {
    private static final long AGAIN_MILLIS = 250;

    private final Predicate<K> work;
    private final ScheduledThreadPoolExecutor threads;
    private final Map<K, CompletableFuture<Boolean>> waiting = new HashMap<>();
    private final Set<K> running = new HashSet<>();

    /** @param work returns false to be called again shortly, within the same turn */
    public KeyedExecutor(String name, int atOnce, Predicate<K> work) {
        this.work = work;
        CustomizableThreadFactory factory = new CustomizableThreadFactory(name + "-");
        factory.setDaemon(true);
        threads = new ScheduledThreadPoolExecutor(atOnce, factory, new ThreadPoolExecutor.DiscardPolicy());
        threads.setKeepAliveTime(1, TimeUnit.MINUTES);
        threads.allowCoreThreadTimeOut(true);
    }

    /** A turn that has been asked for. */
    public record Turn(Future<Boolean> end) {

        /** Whether it ended in time. Fails as the work did. */
        public boolean await(Duration patience) {
            try {
                return end.get(patience.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                return false;
            } catch (ExecutionException e) {
                throw Failures.explain(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw ProblemCode.INTERRUPTED.because("This instance is shutting down. Ask again.");
            }
        }
    }

    public synchronized Turn request(K key) {
        CompletableFuture<Boolean> end = waiting.computeIfAbsent(key, any -> new CompletableFuture<>());
        if (running.add(key)) {
            threads.execute(() -> begin(key));
        }
        return new Turn(end);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private void begin(K key) {
        CompletableFuture<Boolean> end;
        synchronized (this) {
            end = Objects.requireNonNull(waiting.remove(key));
        }
        attempt(key, end);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void attempt(K key, CompletableFuture<Boolean> end) {
        try {
            if (!work.test(key)) {
                threads.schedule(() -> attempt(key, end), AGAIN_MILLIS, TimeUnit.MILLISECONDS);
                return;
            }
            end.complete(true);
        } catch (RuntimeException | Error e) {
            end.completeExceptionally(Failures.explain(e));
        }
        synchronized (this) {
            running.remove(key);
            if (waiting.containsKey(key)) {
                request(key);
            }
        }
    }
}
