package dev.tidemark.run;

import dev.tidemark.problem.Failures;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** The runs that this instance has claimed. A run that waits holds no thread. */
@Component
class Workers implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
    private static final Duration HANDOVER_PATIENCE = Duration.ofSeconds(5);

    private final Extraction extraction;
    private final Heartbeats heartbeats;
    private final RunSettings settings;
    private final Map<Claim, Cancellation> claimed = new ConcurrentHashMap<>();
    private final ScheduledThreadPoolExecutor pool;
    private final ScheduledExecutorService pulse =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("heartbeat-"));

    /** Stopping a read talks to its source, which may hang, so neither the pulse nor a request does it. */
    private final ExecutorService stoppers = Executors.newCachedThreadPool(new CustomizableThreadFactory("stop-"));

    private volatile boolean running;

    Workers(Extraction extraction, Heartbeats heartbeats, RunSettings settings) {
        this.extraction = extraction;
        this.heartbeats = heartbeats;
        this.settings = settings;
        pool = new ScheduledThreadPoolExecutor(settings.maxConcurrent(), new CustomizableThreadFactory("run-"));
        pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    void requireRoom() {
        if (pool.isShutdown()) {
            throw ProblemCode.INTERRUPTED.because("This instance is shutting down. Ask again.");
        }
        if (claimed.size() >= settings.maxConcurrent() + settings.maxQueued()) {
            throw ProblemCode.TOO_MANY_RUNS.because("This instance has " + claimed.size()
                    + " runs going or queued. Ask again shortly, or raise tidemark.runs.max-concurrent or max-queued.");
        }
    }

    boolean holds(Claim claim) {
        return claimed.containsKey(claim);
    }

    boolean holdsRun(long runId) {
        return claimed.keySet().stream().anyMatch(claim -> claim.runId() == runId);
    }

    void submit(Claim claim) {
        Cancellation cancellation = new Cancellation();
        claimed.put(claim, cancellation);
        schedule(claim, cancellation, Duration.ZERO);
    }

    /** Runs on the caller's thread, to the end. {@code betweenSteps} may throw to give up. */
    void runHere(Claim claim, DirectReader reader, Consumer<Duration> betweenSteps) {
        Cancellation cancellation = new Cancellation();
        claimed.put(claim, cancellation);
        try {
            Optional<Duration> pause = extraction.step(claim, cancellation, reader);
            while (pause.isPresent() && !cancellation.isCancelled()) {
                betweenSteps.accept(pause.get());
                pause = extraction.step(claim, cancellation, reader);
            }
        } finally {
            claimed.remove(claim);
        }
    }

    /** Stops reading at once for a run that was cancelled through this instance. The pulse finds the others. */
    @EventListener
    void stopCancelled(RunEnded event) {
        if (event.run().status() == RunStatus.CANCELLED) {
            claimed.keySet().stream()
                    .filter(claim -> claim.runId() == event.run().id())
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
        List<Claim> unfinished = List.copyOf(claimed.keySet());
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
    private void schedule(Claim claim, Cancellation cancellation, Duration delay) {
        try {
            pool.schedule(() -> step(claim, cancellation), delay.toNanos(), TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException shuttingDown) {
            claimed.remove(claim);
        }
    }

    private void step(Claim claim, Cancellation cancellation) {
        Optional<Duration> pause = Optional.empty();
        try {
            pause = cancellation.isCancelled() ? pause : extraction.step(claim, cancellation, null);
        } finally {
            pause.ifPresentOrElse(delay -> schedule(claim, cancellation, delay), () -> claimed.remove(claim));
        }
    }

    private void beat() {
        List<Claim> claims = List.copyOf(claimed.keySet());
        if (claims.isEmpty()) {
            return;
        }
        try {
            Set<Claim> held = heartbeats.beat(claims);
            claims.stream().filter(claim -> !held.contains(claim)).forEach(this::interrupt);
        } catch (RuntimeException | Error e) {
            LOG.warn("A heartbeat failed: {}", Failures.explain(e).detail());
        }
    }

    private void interrupt(Claim claim) {
        Cancellation cancellation = claimed.get(claim);
        if (cancellation != null && !stoppers.isShutdown()) {
            stoppers.execute(cancellation::cancel);
        }
    }
}
