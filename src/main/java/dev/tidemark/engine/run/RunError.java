package dev.tidemark.engine.run;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;

/** Why a run failed or was cancelled. */
public record RunError(
        @Schema(description = "The stable name of the cause")
        ProblemCode code,

        @Schema(description = "The cause and the remedy, for a person")
        String detail,

        @Schema(description = "Whether it can pass with nobody changing anything")
        boolean retryable) {

    public static RunError of(Problem problem) {
        return new RunError(problem.code(), problem.detail(), problem.code().retryable());
    }

    public Problem asProblem() {
        return code.because(detail);
    }
}
