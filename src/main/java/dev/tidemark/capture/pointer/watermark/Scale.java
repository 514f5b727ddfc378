package dev.tidemark.capture.pointer.watermark;

import dev.tidemark.capture.Delta;
import dev.tidemark.problem.ProblemCode;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.regex.Pattern;

/** A method's unit, and how users write its values. */
public sealed interface Scale permits Scale.Counts, TimeScale {

    static Scale of(Delta.Pointer delta) {
        ZoneId zone = delta.zone() == null ? ZoneOffset.UTC : ZoneId.of(delta.zone());
        return switch (delta.method()) {
            case CALDAY -> new DayScale(zone);
            case TIMESTAMP -> new SecondScale(zone, delta.additive());
            default -> new Counts();
        };
    }

    /** @param what names the value in an error */
    BigDecimal parse(String what, String typed);

    String print(BigDecimal value);

    /** Whether a value lies before all that a column can hold, and so is as good as none. */
    boolean isBeforeAll(BigDecimal value);

    record Counts() implements Scale {
        private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,100}(\\.\\d{1,100})?");

        @Override
        public BigDecimal parse(String what, String typed) {
            if (!NUMBER.matcher(typed).matches()) {
                throw ProblemCode.INVALID_REQUEST.because(what + " is no number. Write it like 10011.");
            }
            return new BigDecimal(typed);
        }

        @Override
        public String print(BigDecimal value) {
            return value.toPlainString();
        }

        @Override
        public boolean isBeforeAll(BigDecimal value) {
            return false;
        }
    }
}
