package dev.tidemark.api.delivery;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A place in a run: behind this record of this package. Record 0 is the package's start. */
record Offset(int packageNumber, int record) {
    static final Offset START = new Offset(1, 0);

    private static final Pattern SPELLING = Pattern.compile("(?:(\\d{1,18}):)?(\\d{1,9}):(\\d{1,9})");

    /** A place in a subscription. */
    record InRun(long run, Offset offset) {}

    /** Reads {@code run:package:record}. */
    static InRun parseWithRun(String typed) {
        Matcher parts = SPELLING.matcher(typed.strip());
        if (!parts.matches() || parts.group(1) == null) {
            throw ProblemCode.INVALID_REQUEST.because("after must be run:package:record, such as 7:3:120.");
        }
        return new InRun(Long.parseLong(parts.group(1)), of(parts));
    }

    /** Reads {@code package:record}, with or without the run before it. */
    static Offset parse(@Nullable String typed, long run) {
        if (typed == null) {
            return START;
        }
        Matcher parts = SPELLING.matcher(typed.strip());
        if (!parts.matches() || (parts.group(1) != null && Long.parseLong(parts.group(1)) != run)) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "after must be package:record of run " + run + ", such as 3:120.");
        }
        return of(parts);
    }

    Problem neverSent(long run) {
        return ProblemCode.INVALID_REQUEST.because("after names package " + packageNumber + ", record " + record
                + ", which run " + run + " does not have. Give the _package and _record of the last row that you got.");
    }

    private static Offset of(Matcher parts) {
        Offset offset = new Offset(Integer.parseInt(parts.group(2)), Integer.parseInt(parts.group(3)));
        return offset.equals(new Offset(0, 0)) ? START : offset;
    }
}
