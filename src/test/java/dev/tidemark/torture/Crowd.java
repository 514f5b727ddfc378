package dev.tidemark.torture;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Threads that each repeat a step, with random numbers of their own, until they are closed. */
final class Crowd implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<CompletableFuture<?>> members = new ArrayList<>();
    private final AtomicLong allowance = new AtomicLong(Long.MAX_VALUE);
    private final AtomicInteger busy = new AtomicInteger();
    private volatile boolean closed;

    void add(long seed, Consumer<Random> step) {
        Random random = new Random(seed);
        members.add(CompletableFuture.runAsync(
                () -> {
                    while (!closed) {
                        if (!take(() -> step.accept(random))) {
                            Fault.pause(Duration.ofMillis(50));
                        }
                    }
                },
                threads));
    }

    private boolean take(Runnable step) {
        busy.incrementAndGet();
        try {
            boolean allowed = allowance.decrementAndGet() >= 0;
            if (allowed) {
                step.run();
            }
            return allowed;
        } finally {
            busy.decrementAndGet();
        }
    }

    /** Returns when each member has finished its step. None takes another until it is allowed. */
    void rest() {
        allow(0);
        await().atMost(Cluster.PATIENCE).until(() -> busy.get() == 0);
    }

    /** The members rest after so many more steps in all. That bounds the load, however slow the machine is. */
    void allow(long steps) {
        allowance.set(steps);
    }

    /** Lets each finish its step, and throws what one of them threw. */
    @Override
    public void close() {
        closed = true;
        threads.shutdown();
        members.forEach(CompletableFuture::join);
    }
}
