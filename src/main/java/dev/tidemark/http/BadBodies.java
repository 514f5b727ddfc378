package dev.tidemark.http;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.exc.InvalidNullException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Says what is wrong with a JSON body, without repeating its values. */
public final class BadBodies {

    private BadBodies() {}

    public static Problem explain(@Nullable Throwable cause) {
        if (!(cause instanceof JacksonException json)) {
            return ProblemCode.INVALID_REQUEST.because("This call needs a JSON object as its body.");
        }
        if (json.getCause() instanceof Problem problem) {
            return problem;
        }
        if (json instanceof StreamConstraintsException) {
            return ProblemCode.TOO_LARGE.because(
                    "The body nests deeper than tidemark.requests.max-nesting, or holds a number or name that is too long.");
        }
        return ProblemCode.INVALID_REQUEST.because(detail(json));
    }

    static String expectation(@Nullable Class<?> type) {
        if (type == null) {
            return "of another type";
        }
        if (type.isEnum()) {
            return "one of " + Arrays.toString(type.getEnumConstants());
        }
        if (type == Boolean.class || type == boolean.class) {
            return "true or false";
        }
        if (type.isPrimitive() || Number.class.isAssignableFrom(type)) {
            return "a whole number";
        }
        if (Collection.class.isAssignableFrom(type)) {
            return "a list";
        }
        return type.isRecord() || Map.class.isAssignableFrom(type) ? "an object" : "a text";
    }

    private static String detail(JacksonException json) {
        String path = pathOf(json);
        String subject = path.isEmpty() ? "The body" : "The field '" + path + "'";
        if (json instanceof UnrecognizedPropertyException unknown) {
            return "Unknown field '" + path + "'. Known here: " + unknown.getKnownPropertyIds() + ".";
        }
        if (json instanceof InvalidNullException) {
            return subject + " must not hold null.";
        }
        if (json instanceof MismatchedInputException mismatch) {
            return subject + " must be " + expectation(mismatch.getTargetType()) + ".";
        }
        if (json instanceof StreamReadException && json.getLocation() != null) {
            return "The body is not valid JSON, repeats a field or holds a number out of range, at line "
                    + json.getLocation().getLineNr() + ", column "
                    + json.getLocation().getColumnNr() + ".";
        }
        return subject + " cannot be read.";
    }

    private static String pathOf(JacksonException json) {
        return json.getPath().stream()
                .map(step ->
                        step.getPropertyName() != null ? "." + step.getPropertyName() : "[" + step.getIndex() + "]")
                .collect(Collectors.joining())
                .replaceFirst("^\\.", "");
    }
}
