package dev.tidemark.input;

import dev.tidemark.problem.ProblemCode;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;

/** A pointer as it comes in a request: a text, a number, or an object of those. */
public final class Pointers {
    private static final int MAX_DIGITS = 1000;

    private Pointers() {}

    /** The text that captures read; an object stays JSON. */
    public static String text(String field, Object typed) {
        if (typed instanceof Map<?, ?> ranges) {
            Map<String, String> texts = new TreeMap<>();
            ranges.forEach((range, value) -> texts.put(range.toString(), scalar(field, value)));
            return Json.write(texts);
        }
        return scalar(field, typed);
    }

    /** Whether a decimal can be written out in full; {@code 1e999999999} would fill the heap. */
    public static boolean isPrintable(BigDecimal decimal) {
        return decimal.scale() >= -MAX_DIGITS && decimal.scale() <= MAX_DIGITS;
    }

    private static String scalar(String field, Object typed) {
        if (typed instanceof BigDecimal decimal) {
            if (isPrintable(decimal)) {
                return decimal.toPlainString();
            }
        } else if (typed instanceof Number || typed instanceof String) {
            return typed.toString().strip();
        }
        throw ProblemCode.INVALID_REQUEST.because(
                field + " must be a text or a number, or with rangeBy an object of those.");
    }
}
