package dev.tidemark.engine.execution;

import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Reloads;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunSettings;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Source;
import dev.tidemark.store.spill.Spill;
import dev.tidemark.store.spill.Splits;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Service;

/** Takes a leased run one step further: plans it, reads it, and records how that ended. */
@Service
class RunSteps implements DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(RunSteps.class);
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(200);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

    private static final Optional<Duration> AT_ONCE = Optional.of(Duration.ZERO);

    private final Healing healing;
    private final RunContextLoader contexts;
    private final RunTransactions transactions;
    private final Clock clock;
    private final ExecutorService threads = Executors.newCachedThreadPool(new CustomizableThreadFactory("spill-"));
    private final SharedScans scans;
    private final RunTools tools;

    RunSteps(
            Healing healing,
            RunContextLoader contexts,
            RunTransactions transactions,
            Spill spill,
            Splits splits,
            SharedScans scans,
            RunSettings settings,
            Clock clock) {
        this.healing = healing;
        this.contexts = contexts;
        this.transactions = transactions;
        this.scans = scans;
        this.clock = clock;
        tools = new RunTools(transactions, spill, splits, threads, settings.readers(), clock);
    }

    /**
     * Never throws.
     *
     * @return how long to pause before the next step; empty once this attempt is over
     */
    Optional<Duration> step(
            RunLease lease, Cancellation cancellation, @Nullable DirectReader reader, @Nullable Source pinned) {
        MDC.put("entity", lease.subscription().entity());
        MDC.put("subscriber", lease.subscription().subscriber());
        MDC.put("run", Long.toString(lease.number()));
        try {
            return advance(lease, cancellation, reader, pinned);
        } catch (RunLease.Lapsed e) {
            LOG.info("Attempt {} of run {} has been cancelled or taken over", lease.attempt(), lease.number());
        } catch (RuntimeException | Error e) {
            // After a cancellation the failure is our own doing, and the run is no longer ours to judge.
            if (!cancellation.isCancelled() && recover(lease, Failures.explain(e))) {
                return AT_ONCE;
            }
        } finally {
            List.of("entity", "subscriber", "run").forEach(MDC::remove);
        }
        return Optional.empty();
    }

    @Override
    public void destroy() {
        threads.shutdown();
    }

    private Optional<Duration> advance(
            RunLease lease, Cancellation cancellation, @Nullable DirectReader reader, @Nullable Source pinned) {
        Instant began = clock.instant();
        RunContext context = contexts.load(lease, pinned);
        if (context.subscription().isReloadDue() && context.subscription().isTrusted()) {
            return transactions.takeUpReload(lease) ? AT_ONCE : Optional.empty();
        }
        // A rider that is handed over would go on without its pin.
        boolean mayShare = context.loads() && !context.isResumed() && reader == null && pinned == null;
        try (SharedScans.Ticket ticket =
                mayShare ? scans.announce(context.captured().entity()) : scans.none()) {
            return planAndRead(context, began, cancellation, reader, ticket);
        }
    }

    private Optional<Duration> planAndRead(
            RunContext context,
            Instant began,
            Cancellation cancellation,
            @Nullable DirectReader reader,
            SharedScans.Ticket ticket) {
        Planning planning = contexts.plan(context);
        if (planning instanceof Planning.Waiting waiting) {
            if (!waiting.equals(
                    new Planning.Waiting(String.valueOf(context.run().statusReason()), context.memo()))) {
                transactions.waitFor(context.lease(), waiting);
            }
            Duration pause = longer(
                    SHORTEST_PAUSE,
                    Duration.between(context.run().createdAt(), began).dividedBy(4));
            return Optional.of(pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE);
        }
        if (!read(context, (Plan) planning, cancellation, reader, ticket)) {
            return Optional.empty();
        }
        // A method that reads everything to find a change must not keep its source busy all the time.
        return Optional.of(longer(SHORTEST_PAUSE.multipliedBy(2), Duration.between(began, clock.instant())));
    }

    /** Returns whether the run is still live: it waits for a first change, or has become a load. */
    private boolean read(
            RunContext context,
            Plan plan,
            Cancellation cancellation,
            @Nullable DirectReader reader,
            SharedScans.Ticket ticket) {
        ticket.beforeSnapshot();
        SchemaChange harmless = null;
        while (true) {
            SchemaChange known = harmless;
            try (RunAttempt attempt = new RunAttempt(
                    context,
                    plan,
                    change -> change.equals(known) || !mayLoadFor(context, change),
                    reader,
                    cancellation,
                    ticket,
                    tools)) {
                return attempt.run().status().isLive();
            } catch (RunAttempt.ColumnsChanged e) {
                if (context.isResumed()) {
                    transactions.fail(
                            context.lease(),
                            ProblemCode.INTERRUPTED.because(
                                    "The columns have changed since this run began. Ask again for a new run."),
                            false);
                    return false;
                }
                // The attempt has given its connection back by now, so this question cannot starve the pool.
                if (e.change().needsLoad(context.captured(), cancellation)) {
                    return transactions.reload(
                            context.lease(), String.join(" ", e.change().sentences()));
                }
                harmless = e.change();
            }
        }
    }

    /** A reader for whom a load is not safe goes on, and is warned. */
    private boolean mayLoadFor(RunContext context, SchemaChange change) {
        return change.mayNeedLoad()
                && context.captureRequest().position() != null
                && !context.replaces()
                && healing.againstLoad(context.subscription()).isEmpty();
    }

    /** Records a failure, or heals a gap. Returns whether the run goes on. */
    private boolean recover(RunLease lease, Problem problem) {
        try {
            if (problem.code() == ProblemCode.NEEDS_REINIT) {
                return Reloads.isOne(problem)
                        ? transactions.reload(lease, problem.detail())
                        : transactions.healGap(lease, problem.detail());
            }
            transactions.fail(lease, problem, true);
        } catch (RunLease.Lapsed e) {
            // Also where a commit went through although its answer was lost.
            LOG.info("Run {} has gone on without attempt {}", lease.number(), lease.attempt());
        } catch (RuntimeException e) {
            LOG.warn(
                    "Run {} stopped with {}, and will be taken over: {}",
                    lease.number(),
                    problem.code(),
                    Failures.explain(e).detail());
        }
        return false;
    }

    private static Duration longer(Duration one, Duration other) {
        return one.compareTo(other) > 0 ? one : other;
    }
}
