package dev.tidemark.replication.work;

import dev.tidemark.engine.admission.InlineRuns;
import dev.tidemark.problem.Failures;
import dev.tidemark.replication.state.Replication;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.source.Cancellation;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionTemplate;

/** The right to work on one replication. It lapses when a person changes that, or another instance takes it over. */
final class ReplicationLease {
    /** With the connections that split a large load, and the one for upkeep, a source sees fewer than ten. */
    static final int TABLES_AT_ONCE = 3;

    private static final Duration BRIEF_WAIT = Duration.ofMillis(500);

    private final Replication replication;
    private final UUID token;
    private final ReplicationStore store;
    private final TransactionTemplate transaction;
    private final Executor threads;

    private final Cancellation cancellation = new Cancellation();
    private final AtomicBoolean gaveUpWaiting = new AtomicBoolean();
    private final Clock clock;

    ReplicationLease(
            Replication replication,
            UUID token,
            ReplicationStore store,
            TransactionTemplate transaction,
            Executor threads,
            Clock clock) {
        this.replication = replication;
        this.token = token;
        this.store = store;
        this.transaction = transaction;
        this.threads = threads;
        this.clock = clock;
    }

    Replication replication() {
        return replication;
    }

    String name() {
        return replication.name();
    }

    /** Stops the work if the lease has lapsed. */
    void renew() {
        if (!store.renew(replication, token)) {
            cancellation.cancel();
        }
    }

    void release() {
        store.release(name(), token);
    }

    void fence() {
        renew();
        cancellation.check();
    }

    Cancellation cancellation() {
        return cancellation;
    }

    /** For one table's run. Once a table has waited in vain, the others hardly wait, since the cause is likely the same. */
    InlineRuns.Coordinator waitingUpTo(Duration patience) {
        return new InlineRuns.Coordinator() {
            private @Nullable Instant since;

            @Override
            public void fence() {
                ReplicationLease.this.fence();
            }

            @Override
            public Cancellation cancellation() {
                return cancellation;
            }

            @Override
            public boolean mayWait() {
                Instant now = clock.instant();
                since = Objects.requireNonNullElse(since, now);
                if (now.isBefore(since.plus(gaveUpWaiting.get() ? BRIEF_WAIT : patience))) {
                    return true;
                }
                gaveUpWaiting.set(true);
                return false;
            }
        };
    }

    /** Runs the work in one state transaction, unless the lease has lapsed. */
    void write(Runnable work) {
        transaction.executeWithoutResult(status -> {
            fence();
            work.run();
        });
    }

    /** Works on a few items at a time. A failure stops the rest, and is thrown once no thread is at work. */
    <T> void forEach(Collection<T> items, boolean concurrently, Consumer<T> work) {
        Queue<T> waiting = new ConcurrentLinkedQueue<>(items);
        Runnable drain = () -> {
            try {
                for (T next = waiting.poll(); next != null; next = waiting.poll()) {
                    cancellation.check();
                    work.accept(next);
                }
            } finally {
                waiting.clear();
            }
        };
        try {
            CompletableFuture.allOf(Stream.generate(() -> CompletableFuture.runAsync(drain, threads))
                            .limit(Math.min(items.size(), concurrently ? TABLES_AT_ONCE : 1))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw Failures.explain(e);
        }
    }
}
