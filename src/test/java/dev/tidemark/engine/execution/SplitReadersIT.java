package dev.tidemark.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.TableScan;
import dev.tidemark.rows.KeyRange;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.source.postgres.PostgresVendor;
import dev.tidemark.store.spill.Split;
import dev.tidemark.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.util.unit.DataSize;

class SplitReadersIT {
    private static final Duration NEVER = Duration.ofHours(1);

    @Test
    @Timeout(120)
    void ddlThatWaitsForTheRunKeepsHelpersOutButNotTheRun() throws Exception {
        SourceLimits limits = new SourceLimits(Duration.ofMinutes(1), NEVER, NEVER, DataSize.ofMegabytes(1));
        try (TestDatabase db = TestDatabase.create();
                PostgresSource source = new PostgresVendor(limits).open("shop", db.settings())) {
            db.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)");
            List<String> read = new CopyOnWriteArrayList<>();
            CompletableFuture<Void> ddl;
            try (Snapshot snapshot = source.snapshot(new Origin.Table("t"), new Cancellation())) {
                ddl = CompletableFuture.runAsync(() -> db.execute("ALTER TABLE t ADD v int"));
                awaitLockWaiters(db, 1);
                TableScan scan = new TableScan(
                        snapshot,
                        Selection.of(List.of("id"), List.of()).inKeyOrder(List.of("id"), List.of()),
                        (rows, sink) -> {
                            awaitLockWaiters(db, 2);
                            while (rows.next()) {
                                read.add(rows.text(0));
                            }
                        });
                List<Split> splits = List.of(
                        new Split(1, new KeyRange(List.of(), List.of("2"))),
                        new Split(2, new KeyRange(List.of("2"), List.of())));

                new SplitReaders(scan, splits, (split, rows) -> rows.accept(null))
                        .read(2, new SimpleAsyncTaskExecutor(), new Cancellation());

                awaitLockWaiters(db, 1);
            }
            assertThat(read).containsExactly("1", "2", "3");
            ddl.get();
        }
    }

    private static void awaitLockWaiters(TestDatabase db, int count) {
        await().until(() -> db.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = ? AND wait_event_type = 'Lock'",
                        db.name())
                == count);
    }
}
