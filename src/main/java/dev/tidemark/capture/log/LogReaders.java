package dev.tidemark.capture.log;

import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import dev.tidemark.store.journal.JournalLease;
import dev.tidemark.store.journal.JournalLeases;
import dev.tidemark.store.journal.JournalWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Runs a reader for each journal whose lease this instance gets, and starts it again when it fails. */
@Component
public class LogReaders implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(LogReaders.class);
    private static final Duration BEAT = Duration.ofSeconds(1);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final List<LogReader> readers;
    private final Sources sources;
    private final JournalLeases leases;
    private final Map<JournalLease, Cancellation> held = new ConcurrentHashMap<>();
    private final ScheduledExecutorService pulse =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("log-lease-"));
    private final ExecutorService threads = Executors.newCachedThreadPool(new CustomizableThreadFactory("log-reader-"));
    private volatile boolean running;

    LogReaders(List<LogReader> readers, Sources sources, JournalLeases leases) {
        this.readers = readers;
        this.sources = sources;
        this.leases = leases;
    }

    /** Looks for journals without a reader now, and not at the next beat. */
    public void wake() {
        if (running) {
            pulse.execute(this::beat);
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // beat() lets nothing escape
    public void start() {
        running = true;
        pulse.scheduleWithFixedDelay(this::beat, 0, BEAT.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Hands every journal over, so that another instance goes on without waiting. */
    @Override
    public synchronized void stop() {
        running = false;
        pulse.shutdownNow();
        List<JournalLease> given = List.copyOf(held.keySet());
        held.values().forEach(Cancellation::cancel);
        threads.shutdown();
        try {
            given.forEach(leases::giveUp);
        } catch (RuntimeException e) {
            LOG.warn(
                    "The log readers could not be handed over, and will be taken over: {}",
                    Failures.explain(e).detail());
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

    private void beat() {
        try {
            held.forEach((lease, cancellation) -> {
                if (sources.find(lease.connection()).isEmpty() || !leases.renew(lease)) {
                    cancellation.cancel();
                }
            });
            leases.claim(sources.all().stream().map(Source::name).toList()).forEach(this::launch);
        } catch (RuntimeException | Error e) {
            LOG.debug(
                    "The log readers' leases could not be renewed: {}",
                    e.getClass().getName());
        }
    }

    private synchronized void launch(JournalLease lease) {
        Cancellation cancellation = new Cancellation();
        held.put(lease, cancellation);
        threads.execute(() -> {
            try {
                keepReading(lease, cancellation);
            } finally {
                held.remove(lease);
            }
        });
    }

    private void keepReading(JournalLease lease, Cancellation cancellation) {
        String lastFailure = "";
        while (!cancellation.isCancelled()) {
            long began = System.nanoTime();
            try (JournalWriter journal = leases.open(lease)) {
                Source source = sources.get(lease.connection());
                readers.stream()
                        .filter(reader -> reader.serves(source))
                        .findFirst()
                        .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                                "The connection '" + source.name() + "' has no log that Tidemark can read."))
                        .follow(source, journal, cancellation);
            } catch (JournalLease.Revoked e) {
                return;
            } catch (RuntimeException | Error e) {
                if (!cancellation.isCancelled()) {
                    lastFailure = report(lease, Failures.explain(e), lastFailure);
                }
            }
            // A reader that has worked for a while tries again almost at once.
            LockSupport.parkNanos(Math.max(FIRST_PAUSE.toNanos(), PAUSE.toNanos() - (System.nanoTime() - began)));
        }
    }

    private String report(JournalLease lease, Problem problem, String lastFailure) {
        try {
            if (leases.renew(lease) && !problem.detail().equals(lastFailure)) {
                LOG.warn("The log of '{}' cannot be read at present: {}", lease.connection(), problem.detail());
            }
            leases.report(lease, problem);
        } catch (RuntimeException e) {
            LOG.debug(
                    "The reader's failure could not be recorded: {}",
                    e.getClass().getName());
        }
        return problem.detail();
    }
}
