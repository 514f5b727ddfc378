package dev.tidemark.input;

import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.convert.DurationStyle;

/** Durations as {@code 90s}, {@code 15m}, {@code 24h}, {@code 7d} or ISO 8601. A bare number counts seconds. */
public final class Durations {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private Durations() {}

    public static Duration parse(String typed) {
        try {
            Duration duration = DurationStyle.detectAndParse(typed.strip(), ChronoUnit.SECONDS);
            if (duration.isNegative() || duration.compareTo(LONGEST) > 0) {
                throw ProblemCode.INVALID_REQUEST.because("The duration '" + typed + "' must be from 0 to 100 years.");
            }
            return duration;
        } catch (IllegalArgumentException e) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "'" + typed + "' is no duration. Write it like 90s, 15m, 24h or PT1H30M.");
        }
    }

    /** In the largest of hours, minutes and seconds that is exact, else in ISO 8601. */
    public static String format(Duration duration) {
        long seconds = duration.toSeconds();
        if (duration.toNanosPart() != 0) {
            return duration.toString();
        }
        if (seconds == 0 || seconds % 60 != 0) {
            return seconds + "s";
        }
        return seconds % 3600 == 0 ? seconds / 3600 + "h" : seconds / 60 + "m";
    }
}
