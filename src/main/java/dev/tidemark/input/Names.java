package dev.tidemark.input;

import dev.tidemark.problem.ProblemCode;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The rules for our own names and for finding a database's names. */
public final class Names {
    private static final Pattern VALID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}");

    private Names() {}

    public static String requireValid(String kind, String name) {
        if (!VALID.matcher(name).matches()) {
            throw ProblemCode.INVALID_REQUEST.because("The " + kind + " name must match " + VALID + ".");
        }
        return name;
    }

    /** The exact name, or else the one that differs only in case; empty if there is none. */
    public static Optional<String> find(String kind, String typed, Collection<String> known) {
        if (known.contains(typed)) {
            return Optional.of(typed);
        }
        List<String> similar = known.stream().filter(typed::equalsIgnoreCase).toList();
        if (similar.size() > 1) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "The " + kind + " '" + typed + "' could be any of " + similar + ". Spell it exactly.");
        }
        return similar.stream().findFirst();
    }

    public static String resolve(String kind, String typed, Collection<String> known) {
        return find(kind, typed, known)
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                        "There is no " + kind + " '" + typed + "'. Choose from " + known + "."));
    }
}
