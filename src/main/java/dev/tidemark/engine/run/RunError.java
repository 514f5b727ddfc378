package dev.tidemark.engine.run;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;

/** Why a run failed or was cancelled. */
public record RunError(ProblemCode code, String detail, boolean retryable) {

    public static RunError of(Problem problem) {
        return new RunError(problem.code(), problem.detail(), problem.code().retryable());
    }

    public Problem asProblem() {
        return code.because(detail);
    }
}
