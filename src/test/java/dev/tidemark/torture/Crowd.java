package dev.tidemark.torture;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Threads that each repeat a step, with random numbers of their own, until they are closed. */
final class Crowd implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<CompletableFuture<?>> members = new ArrayList<>();
    private volatile boolean closed;

    void add(long seed, Consumer<Random> step) {
        Random random = new Random(seed);
        members.add(CompletableFuture.runAsync(
                () -> {
                    while (!closed) {
                        step.accept(random);
                    }
                },
                threads));
    }

    /** Lets each finish its step, and throws what one of them threw. */
    @Override
    public void close() {
        closed = true;
        threads.shutdown();
        members.forEach(CompletableFuture::join);
    }
}
