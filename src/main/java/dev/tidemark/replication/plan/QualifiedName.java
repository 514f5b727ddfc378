package dev.tidemark.replication.plan;

import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A name with its schema, or a column's with its table, without the quotes of any vendor. */
public record QualifiedName(List<String> parts) {
    private static final Pattern PART = Pattern.compile(
            "\\G\\s*+(\"(?:[^\"]|\"\")++\"|`(?:[^`]|``)++`|\\[[^]]++]|[^.\"`]++)\\s*+(?:\\.(?!\\z)|\\z)");

    public static QualifiedName parse(String typed) {
        return new QualifiedName(
                split(typed).stream().map(QualifiedName::unquoted).toList());
    }

    /** The parts as they were typed, quotes included. */
    static List<String> split(String typed) {
        List<MatchResult> parts = PART.matcher(typed).results().toList();
        if (parts.isEmpty() || parts.get(parts.size() - 1).end() < typed.length()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "'" + typed
                            + "' is no name. Write it like sales.orders, with double quotes around a part that holds a dot or a quote.");
        }
        return parts.stream().map(part -> part.group(1).strip()).toList();
    }

    static boolean isQuoted(String part) {
        return part.startsWith("\"") || part.startsWith("`") || (part.startsWith("[") && part.endsWith("]"));
    }

    static String unquoted(String part) {
        if (!isQuoted(part)) {
            return part;
        }
        String quote = part.substring(0, 1);
        return part.substring(1, part.length() - 1).replace(quote + quote, quote);
    }

    String last() {
        return parts.get(parts.size() - 1);
    }

    Optional<String> schema() {
        return parts.size() < 2 ? Optional.empty() : Optional.of(parts.get(parts.size() - 2));
    }

    public QualifiedName with(String column) {
        return new QualifiedName(
                Stream.concat(parts.stream(), Stream.of(column)).toList());
    }

    /** A target finds its tables in any letter case. */
    String folded() {
        return toString().toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return parts.stream()
                .map(part -> part.chars().allMatch(c -> c == '_' || Character.isLetterOrDigit(c))
                        ? part
                        : '"' + part.replace("\"", "\"\"") + '"')
                .collect(Collectors.joining("."));
    }
}
