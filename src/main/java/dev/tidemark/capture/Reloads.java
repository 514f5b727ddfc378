package dev.tidemark.capture;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;

/** Gaps that a person made on purpose, as with TRUNCATE. The load that follows is not counted as a heal. */
public final class Reloads {
    private static final String FIELD = "deliberate";

    private Reloads() {}

    public static Problem because(String reason) {
        return ProblemCode.NEEDS_REINIT.because(reason).with(FIELD, true);
    }

    public static boolean isOne(Problem gap) {
        return gap.fields().containsKey(FIELD);
    }
}
