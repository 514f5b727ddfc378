package dev.tidemark.api.delivery;

import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.store.spill.PackageInfo;
import dev.tidemark.store.spill.Spill;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Service;

/** Sends stored packages. It reads only the spill, so it neither needs the source nor slows an extraction. */
@Service
class Downloads {
    private static final Duration UNTIL_FURTHER_NOTICE = Duration.ofDays(1);

    private final Runs runs;
    private final Spill spill;
    private final Slots slots;

    Downloads(Runs runs, Spill spill, Slots slots) {
        this.runs = runs;
        this.spill = spill;
        this.slots = slots;
    }

    /** Sends a run's rows behind an offset, and follows a live run to its end. Returns the complete run. */
    RunView send(RunView first, Offset after, RowResponse response) throws IOException {
        Runnable unfollow = spill.follow(first.id());
        try (Slots.Slot slot = slots.download(response.format());
                response) {
            requireSent(first, after);
            response.begin(first);
            RunView run = first;
            int next = after.packageNumber();
            int stored = run.packages();
            while (next <= stored || run.status() != RunStatus.COMPLETE) {
                if (next <= stored) {
                    sendPackage(run, next, next == after.packageNumber() ? after.record() : 0, response);
                    next++;
                } else {
                    response.flush();
                    int sent = stored;
                    stored = runs.awaitPackages(run, sent).orElse(sent);
                    if (stored == sent) {
                        run = runs.await(run, current -> current.packages() > sent, UNTIL_FURTHER_NOTICE)
                                .requireNotFailed();
                        stored = run.packages();
                    }
                }
            }
            response.finish();
            return run;
        } catch (Problem problem) {
            throw explain(problem, first);
        } finally {
            unfollow.run();
        }
    }

    void sendOne(RunView run, int packageNumber, RowResponse response) throws IOException {
        try (Slots.Slot slot = slots.download(response.format());
                response) {
            response.begin(run);
            sendPackage(run, packageNumber, 0, response);
            response.finish();
        } catch (Problem problem) {
            throw explain(problem, run);
        }
    }

    PackageInfo packageOf(RunView run, int number) {
        if (number < 1 || number > run.requireStored().packages()) {
            throw ProblemCode.NOT_FOUND.because(
                    "Run " + run.number() + " has " + run.packages() + " package(s), counted from 1.");
        }
        return spill.info(run.id(), number);
    }

    List<PackageInfo> packagesOf(RunView run, int after, int limit) {
        return spill.list(run.requireStored().id(), after, limit);
    }

    private void sendPackage(RunView run, int number, int recordsHeld, RowResponse response) throws IOException {
        AtomicInteger passed = new AtomicInteger();
        spill.read(run.id(), number, frame -> {
            int before = passed.getAndAdd(frame.rows());
            int skipped = Math.max(0, recordsHeld - before);
            if (skipped < frame.rows()) {
                response.write(frame, new Offset(number, before), skipped);
            }
        });
        response.endPackage();
    }

    /** A package that is missing is no damage if its run has been cancelled, has expired or was dropped meanwhile. */
    private Problem explain(Problem problem, RunView run) {
        if (problem.code() == ProblemCode.SPILL_UNREADABLE) {
            RunView current = runs.get(run.subscription(), run.number());
            if (current.expired() && !current.wasGivenUp()) {
                current.requireStored();
            }
        }
        return problem;
    }

    /** An offset beyond the run would give an empty success, and the reader would confirm rows that it never got. */
    private void requireSent(RunView run, Offset after) {
        int number = after.packageNumber();
        boolean sent = after.record() == 0
                ? number >= 1 && number <= run.packages() + 1
                : number >= 1
                        && number <= run.packages()
                        && after.record() <= spill.info(run.id(), number).rows();
        if (!sent) {
            throw after.neverSent(run.number());
        }
    }
}
