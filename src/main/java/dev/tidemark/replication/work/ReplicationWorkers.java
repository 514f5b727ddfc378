package dev.tidemark.replication.work;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import dev.tidemark.definition.subscription.Schedule;
import dev.tidemark.engine.run.RunSettings;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.scheduling.Chores;
import dev.tidemark.engine.scheduling.RecurringWork;
import dev.tidemark.problem.Problem;
import dev.tidemark.replication.state.Replication;
import dev.tidemark.replication.state.ReplicationRun;
import dev.tidemark.replication.state.ReplicationRunStore;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.sink.KeyedExecutor;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Gives each replication that has work to one instance at a time, and starts its scheduled runs. */
@Service
public class ReplicationWorkers implements DisposableBean {
    private static final Duration SWEEP = Duration.ofMillis(500);

    private final ReplicationStore store;
    private final ReplicationRunStore runs;
    private final Replicator replicator;
    private final ContinuousPace pace;
    private final TransactionTemplate transaction;
    private final Clock clock;
    private final KeyedExecutor<String> turns;
    private final Map<String, ReplicationLease> held = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(new CustomizableThreadFactory("table-"));
    private final ScheduledExecutorService pulse =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("replication-heartbeat-"));
    private final AtomicReference<CountDownLatch> progress = new AtomicReference<>(new CountDownLatch(1));
    private volatile boolean closing;

    @SuppressWarnings("FutureReturnValueIgnored") // Chores lets nothing escape
    ReplicationWorkers(
            ReplicationStore store,
            ReplicationRunStore runs,
            Replicator replicator,
            ContinuousPace pace,
            TransactionTemplate transaction,
            RunSettings settings,
            Clock clock) {
        this.store = store;
        this.runs = runs;
        this.replicator = replicator;
        this.pace = pace;
        this.transaction = transaction;
        this.clock = clock;
        turns = new KeyedExecutor<>(
                "replication", Math.max(1, settings.maxConcurrent() / ReplicationLease.TABLES_AT_ONCE), this::work);
        long millis = settings.heartbeat().toMillis();
        pulse.scheduleWithFixedDelay(
                () -> Chores.forEach(
                        "renew the lease on",
                        List.copyOf(held.values()),
                        ReplicationLease::name,
                        ReplicationLease::renew),
                millis,
                millis,
                TimeUnit.MILLISECONDS);
    }

    /** Call it after a commit that gave the replication work.  */
    public void wake(String name) {
        Optional.ofNullable(held.get(name)).ifPresent(ReplicationLease::renew);
        turns.request(name);
    }

    /** Opens when this instance next ends a piece of work. Take it before reading the state. */
    public CountDownLatch nextProgress() {
        return Objects.requireNonNull(progress.get());
    }

    public boolean isClosing() {
        return closing;
    }

    @Bean
    RecurringTask<Void> replicationsTask() {
        return RecurringWork.task("replications", SWEEP, () -> {
            Chores.forEach(
                    "start the scheduled run of",
                    store.scheduledBy(clock.instant()),
                    Replication::name,
                    due -> fire(due.name()));
            store.needingWorker().forEach(turns::request);
        });
    }

    /** Comes before the engine stops, so that an interrupted read is handed over and not taken for a failure. */
    @EventListener(ContextClosedEvent.class)
    void close() {
        closing = true;
        pulse.shutdownNow();
        Chores.forEach("hand over", List.copyOf(held.values()), ReplicationLease::name, lease -> {
            lease.cancellation().cancel();
            lease.release();
        });
        turns.close();
        threads.shutdown();
    }

    /** A start that fails sends no closing event, and the heartbeat's thread would keep the JVM alive. */
    @Override
    public void destroy() {
        pulse.shutdownNow();
    }

    /** A firing that finds a run going is skipped. */
    private void fire(String name) {
        transaction.executeWithoutResult(status -> store.lockIfPresent(name).ifPresent(replication -> {
            Schedule schedule = replication.definition().schedule();
            Instant due = replication.nextRunAt();
            Instant now = clock.instant();
            if (schedule != null && due != null && !due.isAfter(now) && !replication.paused()) {
                // Counted from the due time, so that an interval does not drift by the scheduler's delay.
                Instant next = schedule.next(due);
                store.schedule(name, next != null && next.isAfter(now) ? next : schedule.next(now));
                if (runs.open(name).isEmpty()) {
                    runs.queue(name);
                }
            }
        }));
    }

    /** The instance that ended a run starts the next. After a failure, or if it goes, the schedule's own firing does. */
    private void followUp(ReplicationRun last) {
        Executor later =
                CompletableFuture.delayedExecutor(pace.pauseAfter(last).toMillis(), TimeUnit.MILLISECONDS, threads);
        later.execute(() -> Chores.forEach("start the next run of", List.of(last.replication()), name -> name, name -> {
            transaction.executeWithoutResult(status -> store.lockIfPresent(name)
                    .filter(now -> now.definition().runsContinuously() && !now.paused() && !now.dropping())
                    .flatMap(now -> runs.newest(name))
                    .filter(newest -> newest.number() == last.number())
                    .ifPresent(newest -> runs.queue(name)));
            turns.request(name);
        }));
    }

    private boolean work(String name) {
        UUID token = UUID.randomUUID();
        Replication replication = closing ? null : store.acquire(name, token).orElse(null);
        if (replication != null) {
            ReplicationLease lease = new ReplicationLease(replication, token, store, transaction, threads, clock);
            held.put(name, lease);
            try {
                replicator.work(lease);
            } catch (Problem problem) {
                // A lease that has lapsed leaves the work to the next, which is no failure.
                if (!lease.cancellation().isCancelled()) {
                    throw problem;
                }
            } finally {
                held.remove(name);
                lease.release();
                progress.getAndSet(new CountDownLatch(1)).countDown();
            }
            if (replication.definition().runsContinuously()) {
                runs.newest(name)
                        .filter(run -> run.status() == RunStatus.COMPLETE)
                        .ifPresent(this::followUp);
            }
            turns.request(name);
        }
        return true;
    }
}
