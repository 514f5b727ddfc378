package dev.tidemark.run;

import dev.tidemark.problem.Problem;
import java.io.IOException;
import java.util.function.Consumer;
import org.springframework.stereotype.Service;

/** Reads the runs of subscriptions without a spill, on the thread of the request that waits for the rows. */
@Service
public class DirectRuns {
    private final Runs runs;
    private final Workers workers;
    private final Progress progress;

    DirectRuns(Runs runs, Workers workers, Progress progress) {
        this.runs = runs;
        this.workers = workers;
        this.progress = progress;
    }

    /** @param whileWaiting is shown the run between steps, and may throw a problem to give it up */
    public void read(RunView created, DirectReader reader, Consumer<RunView> whileWaiting) throws IOException {
        // Such a run is never resumed, so its first attempt is its only one.
        Claim claim = new Claim(created.subscription(), created.id(), created.number(), 1);
        try {
            workers.runHere(claim, reader, pause -> whileWaiting.accept(runs.awaitEnd(created, pause)));
        } catch (Problem gaveUp) {
            try {
                progress.fail(claim, gaveUp, false);
            } catch (Claim.Lapsed cancelledOrDropped) {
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
