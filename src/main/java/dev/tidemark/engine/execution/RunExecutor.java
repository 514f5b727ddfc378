package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.Heartbeats;
import dev.tidemark.engine.run.HeldLeases;
import dev.tidemark.engine.run.RunEnded;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunSettings;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Source;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Executes the runs that this instance holds a lease on. A run that waits holds no thread. */
@Component
public class RunExecutor implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(RunExecutor.class);
    private static final Duration HANDOVER_PATIENCE = Duration.ofSeconds(5);

    private final RunSteps steps;
    private final Heartbeats heartbeats;
    private final RunSettings settings;
    private final HeldLeases held;
    private final ScheduledThreadPoolExecutor pool;
    private final ScheduledExecutorService pulse =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("heartbeat-"));

    /** Stopping a read talks to its source, which may hang, so neither the pulse nor a request does it. */
    private final ExecutorService stoppers = Executors.newCachedThreadPool(new CustomizableThreadFactory("stop-"));

    private volatile boolean running;

    RunExecutor(RunSteps steps, Heartbeats heartbeats, HeldLeases held, RunSettings settings) {
        this.held = held;
        this.steps = steps;
        this.heartbeats = heartbeats;
        this.settings = settings;
        pool = new ScheduledThreadPoolExecutor(settings.maxConcurrent(), new CustomizableThreadFactory("run-"));
        pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    public void requireRoom() {
        if (pool.isShutdown()) {
            throw ProblemCode.INTERRUPTED.because("This instance is shutting down. Ask again.");
        }
        if (held.size() >= settings.maxConcurrent() + settings.maxQueued()) {
            throw ProblemCode.TOO_MANY_RUNS.because("This instance has " + held.size()
                    + " runs going or queued. Ask again shortly, or raise tidemark.runs.max-concurrent or max-queued.");
        }
    }

    public void submit(RunLease lease) {
        Cancellation cancellation = held.add(lease);
        schedule(lease, cancellation, Duration.ZERO);
    }

    /** Runs on the caller's thread, to the end. {@code betweenSteps} may throw to give up. */
    public void runHere(
            RunLease lease,
            @Nullable DirectReader reader,
            @Nullable Source pinned,
            Cancellation stop,
            Consumer<Duration> betweenSteps) {
        Runnable withdraw = stop.onCancel(() -> interrupt(lease));
        Cancellation cancellation = held.add(lease);
        try {
            Optional<Duration> pause = steps.step(lease, cancellation, reader, pinned);
            while (pause.isPresent() && !cancellation.isCancelled()) {
                betweenSteps.accept(pause.get());
                pause = steps.step(lease, cancellation, reader, pinned);
            }
        } finally {
            held.remove(lease);
            withdraw.run();
        }
    }

    /** Stops reading at once for a run that was cancelled through this instance. The pulse finds the others. */
    @EventListener
    void stopCancelled(RunEnded event) {
        if (event.run().status() == RunStatus.CANCELLED) {
            held.all().stream()
                    .filter(lease -> lease.runId() == event.run().id())
                    .forEach(this::interrupt);
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // beat() lets nothing escape
    public void start() {
        running = true;
        long millis = settings.heartbeat().toMillis();
        pulse.scheduleWithFixedDelay(this::beat, millis, millis, TimeUnit.MILLISECONDS);
    }

    /** Hands every run over: another instance, or this one after its restart, goes on without waiting. */
    @Override
    public void stop() {
        running = false;
        List<RunLease> unfinished = held.all();
        pool.shutdown();
        pulse.shutdownNow();
        unfinished.forEach(this::interrupt);
        try {
            if (!pool.awaitTermination(HANDOVER_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("Some reads have not stopped yet; they can no longer write once they are taken over");
            }
            unfinished.forEach(heartbeats::giveUp);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            LOG.warn(
                    "Runs could not be handed over, and will be taken over: {}",
                    Failures.explain(e).detail());
        } finally {
            stoppers.shutdown();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Its threads cannot be started twice. */
    @Override
    public boolean isPauseable() {
        return false;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // a step lets nothing escape
    private void schedule(RunLease lease, Cancellation cancellation, Duration delay) {
        try {
            pool.schedule(() -> step(lease, cancellation), delay.toNanos(), TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException shuttingDown) {
            held.remove(lease);
        }
    }

    private void step(RunLease lease, Cancellation cancellation) {
        Optional<Duration> pause = Optional.empty();
        try {
            pause = cancellation.isCancelled() ? pause : steps.step(lease, cancellation, null, null);
        } finally {
            pause.ifPresentOrElse(delay -> schedule(lease, cancellation, delay), () -> held.remove(lease));
        }
    }

    private void beat() {
        List<RunLease> leases = held.all();
        if (leases.isEmpty()) {
            return;
        }
        try {
            Set<RunLease> alive = heartbeats.beat(leases);
            leases.stream().filter(lease -> !alive.contains(lease)).forEach(this::interrupt);
        } catch (RuntimeException | Error e) {
            LOG.warn("A heartbeat failed: {}", Failures.explain(e).detail());
        }
    }

    private void interrupt(RunLease lease) {
        if (!stoppers.isShutdown()) {
            held.cancellationOf(lease).ifPresent(cancellation -> stoppers.execute(cancellation::cancel));
        }
    }
}
