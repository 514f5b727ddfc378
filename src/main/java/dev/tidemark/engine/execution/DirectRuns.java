package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.Problem;
import dev.tidemark.source.Cancellation;
import java.io.IOException;
import java.util.function.Consumer;
import org.springframework.stereotype.Service;

/** Reads the runs of subscriptions without a spill, on the thread of the request that waits for the rows. */
@Service
public class DirectRuns {
    private final Runs runs;
    private final RunExecutor executor;
    private final RunTransactions transactions;

    DirectRuns(Runs runs, RunExecutor executor, RunTransactions transactions) {
        this.runs = runs;
        this.executor = executor;
        this.transactions = transactions;
    }

    /** @param whileWaiting is shown the run between steps, and may throw a problem to give it up */
    public void read(RunView created, DirectReader reader, Consumer<RunView> whileWaiting) throws IOException {
        // Such a run is never resumed, so its first attempt is its only one.
        RunLease lease = new RunLease(created.subscription(), created.id(), created.number(), 1);
        try {
            executor.runHere(
                    lease,
                    reader,
                    null,
                    new Cancellation(),
                    pause -> whileWaiting.accept(runs.awaitEnd(created, pause)));
        } catch (Problem gaveUp) {
            try {
                transactions.fail(lease, gaveUp, false);
            } catch (RunLease.Lapsed cancelledOrDropped) {
                throw gaveUp;
            }
        }
        RunView run = runs.get(created.subscription(), created.number())
                .requireNotFailed()
                .requireComplete();
        if (run.packages() == 0) {
            reader.begin(run);
            reader.finish();
        }
    }
}
