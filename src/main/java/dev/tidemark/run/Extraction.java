package dev.tidemark.run;

import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.spill.Spill;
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

/** Takes a claimed run one step further: plans it, reads it, and records how that ended. */
@Service
class Extraction implements DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(Extraction.class);
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(200);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

    private final Jobs jobs;
    private final Progress progress;
    private final Clock clock;
    private final ExecutorService storingThreads =
            Executors.newCachedThreadPool(new CustomizableThreadFactory("spill-"));
    private final Pass.Tools tools;

    Extraction(Jobs jobs, Progress progress, Spill spill, Clock clock) {
        this.jobs = jobs;
        this.progress = progress;
        this.clock = clock;
        tools = new Pass.Tools(progress, spill, storingThreads, clock);
    }

    /**
     * Never throws.
     *
     * @return how long to pause before the next step; empty once this attempt is over
     */
    Optional<Duration> step(Claim claim, Cancellation cancellation, @Nullable DirectReader reader) {
        MDC.put("entity", claim.subscription().entity());
        MDC.put("subscriber", claim.subscription().subscriber());
        MDC.put("run", Long.toString(claim.number()));
        try {
            return advance(claim, cancellation, reader);
        } catch (Claim.Lapsed e) {
            LOG.info("Attempt {} of run {} has been cancelled or taken over", claim.attempt(), claim.number());
        } catch (Pass.SchemaChanged e) {
            fail(
                    claim,
                    ProblemCode.INTERRUPTED.because(
                            "The columns have changed since this run began. Ask again for a new run."),
                    false);
        } catch (RuntimeException | Error e) {
            // After a cancellation the failure is our own doing, and the run is no longer ours to judge.
            if (!cancellation.isCancelled()) {
                fail(claim, Failures.explain(e), true);
            }
        } finally {
            List.of("entity", "subscriber", "run").forEach(MDC::remove);
        }
        return Optional.empty();
    }

    @Override
    public void destroy() {
        storingThreads.shutdown();
    }

    private Optional<Duration> advance(Claim claim, Cancellation cancellation, @Nullable DirectReader reader) {
        Instant began = clock.instant();
        Job job = jobs.load(claim);
        Planning planning = jobs.plan(job);
        if (planning instanceof Planning.Waiting waiting) {
            if (!waiting.equals(new Planning.Waiting(String.valueOf(job.run().statusReason()), job.memo()))) {
                progress.waitFor(claim, waiting);
            }
            Duration pause = longer(
                    SHORTEST_PAUSE,
                    Duration.between(job.run().createdAt(), began).dividedBy(4));
            return Optional.of(pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE);
        }
        try (Pass pass = new Pass(job, (Plan) planning, reader, cancellation, tools)) {
            if (!pass.run().status().isLive()) {
                return Optional.empty();
            }
        }
        // A method that reads everything to find a change must not keep its source busy all the time.
        return Optional.of(longer(SHORTEST_PAUSE.multipliedBy(2), Duration.between(began, clock.instant())));
    }

    private void fail(Claim claim, Problem problem, boolean resumable) {
        try {
            progress.fail(claim, problem, resumable);
        } catch (Claim.Lapsed e) {
            // Also where a commit went through although its answer was lost.
            LOG.info("Run {} has gone on without attempt {}", claim.number(), claim.attempt());
        } catch (RuntimeException e) {
            LOG.warn(
                    "Run {} stopped with {}, and will be taken over: {}",
                    claim.number(),
                    problem.code(),
                    Failures.explain(e).detail());
        }
    }

    private static Duration longer(Duration one, Duration other) {
        return one.compareTo(other) > 0 ? one : other;
    }
}
