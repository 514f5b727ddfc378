package dev.tidemark.source.postgres;

import dev.tidemark.problem.ProblemCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The name of a table or function as a user typed it, with or without a schema and quotes. */
final class TypedName {
    private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^\".]+)";
    private static final Pattern PARTS = Pattern.compile("(?:" + PART + "\\.)?" + PART);

    private final String typed;

    /** The likeliest first: a dot parts schema and name, unless only a name with that dot in it exists. */
    private final List<Reading> readings = new ArrayList<>();

    private record Reading(@Nullable String schema, String name) {}

    /** @param visible whether the search path finds it */
    record Candidate<T>(String schema, String name, boolean visible, T value) {}

    TypedName(String typed) {
        this.typed = typed;
        String text = typed.strip().replace('\0', ' ');
        Matcher parts = PARTS.matcher(text);
        if (parts.matches()) {
            readings.add(
                    new Reading(parts.group(1) == null ? null : unquoted(parts.group(1)), unquoted(parts.group(2))));
        }
        readings.add(new Reading(null, text));
        int dot = text.indexOf('.');
        if (dot > 0) {
            readings.add(new Reading(text.substring(0, dot), text.substring(dot + 1)));
        }
    }

    /** The unqualified names that may be meant. */
    String[] names() {
        return readings.stream().map(Reading::name).distinct().toArray(String[]::new);
    }

    <T> Optional<T> choose(List<Candidate<T>> candidates, BiPredicate<String, String> same) {
        for (Reading reading : readings) {
            List<Candidate<T>> matching = candidates.stream()
                    .filter(candidate -> same.test(candidate.name(), reading.name())
                            && (reading.schema() == null || same.test(candidate.schema(), reading.schema())))
                    .toList();
            List<Candidate<T>> visible =
                    matching.stream().filter(Candidate::visible).toList();
            List<Candidate<T>> best = reading.schema() == null && !visible.isEmpty() ? visible : matching;
            if (best.size() > 1) {
                List<String> names = best.stream()
                        .map(candidate -> candidate.schema() + "." + candidate.name())
                        .sorted()
                        .toList();
                throw ProblemCode.INVALID_DEFINITION.because(
                        "'" + typed + "' could be any of " + names + ". Spell it exactly, with its schema.");
            }
            if (!best.isEmpty()) {
                return Optional.of(best.get(0).value());
            }
        }
        return Optional.empty();
    }

    private static String unquoted(String part) {
        return part.startsWith("\"") ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part.strip();
    }
}
