package dev.tidemark.capture;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;

/** Gaps that a person made on purpose, as with TRUNCATE. The load that follows is not counted as a heal. */
public final class Reloads {
    /** The warning of a run that ends before such a gap, so as to lose none of the versions up to it. */
    public static final String NEXT_RUN = "The next run is a snapshot, which has the newer changes.";

    private static final String FIELD = "deliberate";

    private Reloads() {}

    public static Problem because(String reason) {
        return ProblemCode.NEEDS_REINIT.because(reason).with(FIELD, true);
    }

    public static boolean isOne(Problem gap) {
        return gap.fields().containsKey(FIELD);
    }
}
