package dev.tidemark.capture.basetable;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;

/** What no load can cure. Each is an ordinary error, which passes when the missing thing is back. */
public final class BaseTableProblems {

    private BaseTableProblems() {}

    public static Problem missingTable(String table) {
        return ProblemCode.SOURCE_ERROR.because(
                "The source has no table " + table + " at present. Runs go on when it is back.");
    }

    public static Problem missingColumn(String column, String table) {
        return ProblemCode.SOURCE_ERROR.because("The column '" + column + "' of " + table
                + ", which a key, join or filter needs, was dropped or renamed."
                + " Runs go on when it is back; if it stays gone, define the entity again.");
    }
}
