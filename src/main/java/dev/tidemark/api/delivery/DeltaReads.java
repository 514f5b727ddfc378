package dev.tidemark.api.delivery;

import dev.tidemark.capture.Reloads;
import dev.tidemark.definition.subscription.SettingsRequest;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.admission.RunStarter;
import dev.tidemark.engine.execution.DirectRuns;
import dev.tidemark.engine.lifecycle.SubscriptionRegistration;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.input.Durations;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** The one-call read: registers, picks or starts a run, streams it, and confirms it if asked to. */
@Service
class DeltaReads {
    private static final Duration LONGEST_RECHECK = Duration.ofSeconds(10);

    /** @param prepareTimeout zero for ever */
    record Ask(
            SubscriptionId subscription,
            @Nullable SettingsRequest settings,
            RunRequest request,
            Offset.@Nullable InRun after,
            boolean autoAck,
            Duration waitForChange,
            Duration prepareTimeout) {}

    private final SubscriptionRegistration registration;
    private final RunStarter starter;
    private final Runs runs;
    private final DirectRuns directRuns;
    private final Confirmations confirmations;
    private final Downloads downloads;
    private final Slots slots;
    private final Duration maxWait;
    private final Clock clock;

    DeltaReads(
            SubscriptionRegistration registration,
            RunStarter starter,
            Runs runs,
            DirectRuns directRuns,
            Confirmations confirmations,
            Downloads downloads,
            Slots slots,
            Slots.Limits limits,
            Clock clock) {
        this.registration = registration;
        this.starter = starter;
        this.runs = runs;
        this.directRuns = directRuns;
        this.confirmations = confirmations;
        this.downloads = downloads;
        this.slots = slots;
        maxWait = limits.maxWait();
        this.clock = clock;
    }

    void read(Ask ask, Representation representation, HttpServletResponse response) throws IOException {
        if (ask.waitForChange().compareTo(maxWait) > 0) {
            throw ProblemCode.INVALID_REQUEST.because("wait is longer than " + Durations.format(maxWait)
                    + ". Ask more often, or raise tidemark.delivery.max-wait.");
        }
        SubscriptionId id = ask.subscription();
        Consumer<RunView> patience = patience(ask.prepareTimeout());
        try (Slots.Slot slot = slots.waiting()) {
            boolean spills = registration.ensure(id, ask.settings()).settings().spill();
            Offset.InRun after = ask.after();
            if (!spills && after == null) {
                // No download slot, which it would keep while it waits. The source's pool bounds how many send.
                try (RowResponse rows = new RowResponse(response, representation, false)) {
                    directRuns.read(starter.nextDirect(id, ask.request(), ask.waitForChange()), rows, patience);
                }
                return;
            }
            while (!sendStored(ask, representation, response, patience)) {
                response.reset();
            }
        }
    }

    /** Returns false if the run turned out damaged before its first byte, and has been given up: the next one may come. */
    private boolean sendStored(
            Ask ask, Representation representation, HttpServletResponse response, Consumer<RunView> patience)
            throws IOException {
        SubscriptionId id = ask.subscription();
        Offset.InRun after = ask.after();
        RunStarter.Picked picked = after == null
                ? starter.next(id, ask.request(), ask.waitForChange())
                : new RunStarter.Picked(starter.again(id, after.run()), true);
        RunView run = awaitRows(picked.run(), ask.prepareTimeout(), patience);
        try {
            RunView sent = downloads.send(
                    run,
                    after == null ? Offset.START : after.offset(),
                    new RowResponse(
                            response,
                            representation,
                            picked.older() || run.warnings().contains(Reloads.NEXT_RUN)));
            if (ask.autoAck() && sent.confirmedAt() == null) {
                confirmations.ack(id, sent.number(), false);
            }
            return true;
        } catch (Problem problem) {
            if (problem.code() == ProblemCode.SPILL_UNREADABLE
                    && after == null
                    && !response.isCommitted()
                    && runs.get(id, run.number()).wasGivenUp()) {
                return false;
            }
            throw problem;
        }
    }

    /** No header is sent before this, so that a run which fails early is a proper error. */
    private RunView awaitRows(RunView picked, Duration timeout, Consumer<RunView> patience) {
        Duration recheck = timeout.isZero() || timeout.compareTo(LONGEST_RECHECK) > 0 ? LONGEST_RECHECK : timeout;
        RunView run = picked;
        while (run.status().isLive() && !isStreamable(run)) {
            run = runs.await(run, DeltaReads::isStreamable, recheck);
            patience.accept(run);
        }
        return run.requireNotFailed();
    }

    /** The rows of a run that cannot be resumed might come again under other offsets, so they wait for its end. */
    private static boolean isStreamable(RunView run) {
        return run.packages() > 0 && run.resumable();
    }

    private Consumer<RunView> patience(Duration timeout) {
        Instant deadline = clock.instant().plus(timeout);
        return run -> {
            if (run.statusReason() != null
                    && !timeout.isZero()
                    && !clock.instant().isBefore(deadline)) {
                throw ProblemCode.PREPARE_TIMEOUT
                        .because("Run " + run.number() + " is still preparing after " + Durations.format(timeout) + ". "
                                + run.statusReason())
                        .with("run", run.number());
            }
        };
    }
}
