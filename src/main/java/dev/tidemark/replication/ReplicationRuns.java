package dev.tidemark.replication;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.ReplicationDefinition;
import dev.tidemark.replication.state.Replication;
import dev.tidemark.replication.state.ReplicationRun;
import dev.tidemark.replication.state.ReplicationRunStore;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.replication.state.RunParts;
import dev.tidemark.replication.state.Verification;
import dev.tidemark.sink.Sink;
import dev.tidemark.sink.TargetDefinition;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Starts, shows and confirms the runs of replications. */
@Service
public class ReplicationRuns {
    private static final int LONGEST_KEY = 255;

    /**
     * The answer to a verification.
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record VerificationView(
            @Schema(description = "The run that compares; its record keeps the result")
            long run,

            @Schema(description = "Whether the target equals the source; left out while the comparison is going")
            @Nullable
            Boolean equal,

            @Schema(description = "Whether the tables that differed have been loaded again since")
            boolean repaired,

            @Schema(description = "The result for each table")
            List<Verification.VerifiedTable> tables) {}

    private final ReplicationStore store;
    private final ReplicationRunStore runs;
    private final RunParts parts;
    private final ReplicationWaits waits;
    private final TransactionTemplate transaction;

    ReplicationRuns(
            ReplicationStore store,
            ReplicationRunStore runs,
            RunParts parts,
            ReplicationWaits waits,
            TransactionTemplate transaction) {
        this.store = store;
        this.runs = runs;
        this.parts = parts;
        this.waits = waits;
        this.transaction = transaction;
    }

    /** Gives a run that sees all that is committed now, or the one that the key stands for. It waits behind a run that is going. */
    public ReplicationRunView start(String name, @Nullable String key, Duration patience) {
        if (key != null && (key.isBlank() || key.length() > LONGEST_KEY)) {
            throw ProblemCode.INVALID_REQUEST.because("Idempotency-Key must have 1 to " + LONGEST_KEY + " characters.");
        }
        ReplicationRun started = transaction.execute(status -> {
            Replication replication = store.lock(name);
            return Optional.ofNullable(key)
                    .flatMap(given -> runs.ofKey(name, given))
                    .filter(known -> known.error() == null)
                    .orElseGet(() -> {
                        replication.requireRunnable();
                        ReplicationRun queued = runs.queue(name);
                        if (key != null) {
                            runs.bind(key, queued);
                        }
                        return queued;
                    });
        });
        return view(awaitEnd(started, patience));
    }

    /** @param repair whether the tables that differ are loaded again, which writes only the rows that differ */
    public VerificationView verify(String name, boolean repair, Duration patience) {
        ReplicationRun run = awaitEnd(
                transaction.execute(status -> {
                    Replication replication = store.lock(name);
                    replication.requireRunnable();
                    ReplicationDefinition.ReplicationTarget target =
                            replication.definition().target();
                    if (target == null
                            || target.mode() == TargetDefinition.Mode.APPEND
                            || (target.mode() == TargetDefinition.Mode.HISTORY
                                    && target.kind() != TargetDefinition.Kind.TABLE)) {
                        throw Sink.incomparable();
                    }
                    ReplicationRun queued = runs.queue(name);
                    runs.askToVerify(queued, repair);
                    return queued;
                }),
                patience);
        Verification found = run.status().isLive() ? null : run.verification();
        return found == null
                ? new VerificationView(run.number(), null, false, List.of())
                : new VerificationView(run.number(), found.equal(), found.repaired(), found.tables());
    }

    public ReplicationRunView get(String name, long number) {
        store.get(name);
        return view(runs.get(name, number));
    }

    public List<ReplicationRun> newestFirst(String name, long before, int limit) {
        store.get(name);
        return runs.newestFirst(name, before, limit);
    }

    /** The stored rows of one table in a complete run. */
    public RunView part(String name, long number, long part) {
        store.get(name);
        return parts.get(runs.get(name, number).requireComplete(), part).requireStored();
    }

    /** @param through whether earlier unconfirmed runs are confirmed too, and not a reason to refuse */
    public ReplicationRunView ack(String name, long number, boolean through) {
        transaction.executeWithoutResult(status -> {
            if (store.lock(name).requireNotDropping().definition().target() != null) {
                throw ProblemCode.CONFLICT.because("The replication has a target, which takes and confirms its runs.");
            }
            runs.get(name, number).requireComplete();
            long oldest = runs.unconfirmed(name).stream().findFirst().orElse(number);
            if (!through && oldest < number) {
                throw ProblemCode.EARLIER_RUN_UNCONFIRMED
                        .because("Run " + oldest
                                + " is not confirmed yet. Read and confirm it first, or add ?through=true.")
                        .with("run", oldest);
            }
            runs.confirmThrough(name, number);
        });
        parts.settle(name);
        return get(name, number);
    }

    private ReplicationRun awaitEnd(ReplicationRun run, Duration patience) {
        return waits.until(
                        run.replication(),
                        patience,
                        () -> runs.get(run.replication(), run.number()),
                        now -> !now.status().isLive())
                .requireNotFailed();
    }

    private ReplicationRunView view(ReplicationRun run) {
        return ReplicationRunView.of(run, run.status() == RunStatus.COMPLETE ? parts.of(run) : List.of());
    }
}
