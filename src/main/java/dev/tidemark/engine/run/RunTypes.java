package dev.tidemark.engine.run;

import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.problem.ProblemCode;
import java.util.Objects;

/** Decides what a request becomes: a subscription's first delta is its initial load, and so is any run while it heals. */
public final class RunTypes {
    private RunTypes() {}

    /** Gives its type to a run that has stored nothing, and takes up a reload that is due. The subscription is locked. */
    public static void assign(Subscription subscription, Run run) {
        RunRequest request = run.request();
        RunType asked = Objects.requireNonNull(request.type());
        if (subscription.isReloadDue()) {
            subscription.positions().startOver(null);
        }
        if (!subscription.settings().followsChanges()) {
            run.restartAs(requireNoPointerNeeded(asked, " with FULL_EACH_RUN.", RunType.FULL), null);
        } else if (subscription.pendingReload() != null && !request.isNarrowed()) {
            run.restartAs(RunType.INIT, subscription.pendingReload());
        } else if (subscription.positions().current() == null) {
            run.restartAs(
                    requireNoPointerNeeded(asked, " before its initial load. Run a DELTA first.", RunType.INIT), null);
        } else {
            run.restartAs(asked, null);
        }
    }

    private static RunType requireNoPointerNeeded(RunType asked, String when, RunType forDelta) {
        return switch (asked) {
            case DELTA -> forDelta;
            case FULL -> asked;
            case INIT, REPEAT, RECONCILE ->
                throw ProblemCode.CONFLICT.because(asked + " needs a pointer, and the subscription has none" + when);
        };
    }
}
