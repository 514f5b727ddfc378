package dev.tidemark.engine.execution;

import dev.tidemark.capture.RowSink;
import dev.tidemark.capture.TableScan;
import dev.tidemark.problem.Failures;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.KeyRange;
import dev.tidemark.rows.Row;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.store.spill.Split;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.ReflectionUtils;

/**
 * Reads splits in one snapshot. The run's own thread could read them all, and helpers join it where they get a
 * connection and the table's lock. Nobody waits for a helper that has not joined, so neither a full pool nor DDL that
 * is queued behind the run's own lock can stall the run.
 */
final class SplitReaders {
    private static final Logger LOG = LoggerFactory.getLogger(SplitReaders.class);

    /** Stores the rows that are written to a split's sink, and then notes that the split is finished. */
    interface Store {
        void store(Split split, Consumer<RowSink> rows);
    }

    private final TableScan scan;
    private final Queue<Split> waiting;
    private final Store store;
    private final List<Helper> helpers = new CopyOnWriteArrayList<>();
    private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

    SplitReaders(TableScan scan, List<Split> splits, Store store) {
        this.scan = scan;
        this.waiting = new ConcurrentLinkedQueue<>(splits);
        this.store = store;
    }

    /** Returns or fails only when no thread writes to the run any more. */
    void read(int readers, Executor threads, Cancellation cancellation) {
        Runnable withdraw = cancellation.onCancel(this::stopHelpers);
        try {
            int wanted = Math.min(readers, waiting.size()) - 1;
            Optional<Snapshot.Shared> shared = wanted > 0 ? scan.snapshot().share() : Optional.empty();
            for (int i = 0; i < wanted && shared.isPresent(); i++) {
                Helper helper = new Helper(shared.get());
                helpers.add(helper);
                threads.execute(helper);
            }
            readWaiting(scan.snapshot());
        } catch (RuntimeException | Error e) {
            fail(e);
        }
        helpers.forEach(Helper::awaitOrDismiss);
        withdraw.run();
        Throwable failure = firstFailure.get();
        if (failure != null) {
            ReflectionUtils.rethrowRuntimeException(failure);
        }
    }

    private void readWaiting(Snapshot snapshot) {
        for (Split next = waiting.poll(); next != null; next = waiting.poll()) {
            KeyRange keys = next.keys();
            store.store(next, sink -> scan.read(snapshot, keys, new UntilFailure(sink)));
        }
    }

    private void fail(Throwable failure) {
        boolean first = firstFailure.compareAndSet(null, failure);
        waiting.clear();
        if (first) {
            stopHelpers();
        }
    }

    private void stopHelpers() {
        helpers.forEach(helper -> helper.cancellation.cancel());
    }

    private final class Helper implements Runnable {
        private final Snapshot.Shared shared;
        private final Cancellation cancellation = new Cancellation();
        private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
        private volatile boolean joined;

        Helper(Snapshot.Shared shared) {
            this.shared = shared;
        }

        @Override
        public void run() {
            try {
                shared.join(cancellation).ifPresent(this::help);
            } catch (RuntimeException e) {
                LOG.debug(
                        "A load goes on with one connection less: {}",
                        Failures.explain(e).detail());
            } finally {
                ended.complete(true);
            }
        }

        private void help(Snapshot snapshot) {
            try (snapshot) {
                joined = true;
                readWaiting(snapshot);
            } catch (RuntimeException | Error e) {
                fail(e);
            }
        }

        /** No split is waiting by now, so one that joins later finds none. */
        void awaitOrDismiss() {
            if (joined) {
                ended.join();
            } else {
                cancellation.cancel();
            }
        }
    }

    /** Stops a split when another has failed. */
    private final class UntilFailure implements RowSink {
        private final RowSink next;

        UntilFailure(RowSink next) {
            this.next = next;
        }

        @Override
        public void write(Change change, Row row, int changedAt) {
            if (firstFailure.get() != null) {
                throw new CancellationException();
            }
            next.write(change, row, changedAt);
        }

        @Override
        public void withEachPackage(Supplier<Runnable> work) {
            next.withEachPackage(work);
        }
    }
}
