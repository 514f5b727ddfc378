package dev.tidemark.capture.pointer.watermark;

import dev.tidemark.capture.Delta;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Watermarks as users read and type them: one value, or with {@code rangeBy} a JSON object of values. */
public record WatermarkFormat(Scale scale, @Nullable String rangeBy) {
    public static final int MOST_RANGES = 1000;

    /** The range of the rows whose {@code rangeBy} column is NULL. */
    public static final String NULL_RANGE = "(null)";

    private static final String NOTHING_YET = "-Infinity";

    public static WatermarkFormat of(Delta.Pointer delta) {
        return new WatermarkFormat(Scale.of(delta), delta.rangeBy());
    }

    public String print(Watermark mark) {
        if (rangeBy == null) {
            BigDecimal value = mark.ranges().get(Watermark.ONLY);
            return value == null ? NOTHING_YET : scale.print(value);
        }
        ObjectNode ranges = Json.MAPPER.createObjectNode();
        mark.ranges().forEach((range, value) -> ranges.put(range, scale.print(value)));
        return ranges.toString();
    }

    /** @param what names the value in an error */
    public Watermark parse(String what, String typed) {
        Map<String, BigDecimal> values = new HashMap<>();
        Map<String, String> texts = rangeBy == null ? Map.of(Watermark.ONLY, typed) : ranges(what, typed);
        texts.forEach((range, padded) -> {
            String text = padded.strip();
            if (!text.equalsIgnoreCase(NOTHING_YET) && !(scale instanceof TimeScale && text.matches("0{8,14}"))) {
                values.put(range, scale.parse(what, text));
            }
        });
        values.values().removeIf(scale::isBeforeAll);
        return new Watermark(values, false);
    }

    private Map<String, String> ranges(String what, String typed) {
        Problem malformed = ProblemCode.INVALID_REQUEST.because(what + " must map each value of '" + rangeBy
                + "' to a number, like {\"A\":1002,\"B\":2003}, for at most " + MOST_RANGES + " ranges.");
        try {
            JsonNode object = Json.MAPPER.readTree(typed);
            if (!object.isObject() || object.size() > MOST_RANGES) {
                throw malformed;
            }
            return object.propertyStream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, range -> range.getValue().asString()));
        } catch (JacksonException e) {
            throw malformed;
        }
    }
}
