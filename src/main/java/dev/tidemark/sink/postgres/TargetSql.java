package dev.tidemark.sink.postgres;

import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Pieces of SQL in which users' names stay names. */
public final class TargetSql {
    /** Starts the name of every table and column that Tidemark keeps for itself in a target. */
    public static final String OWN_PREFIX = "tidemark_";

    /** PostgreSQL silently cuts longer names. */
    private static final int MAX_NAME_BYTES = 63;

    /** Every table has these columns, so no other may have their names. */
    private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

    private static final int SUFFIX_DIGITS = 8;
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

    private TargetSql() {}

    /** The field's own name if PostgreSQL takes it for a column, and else its {@link #substitute}. */
    public static String columnName(String field) {
        return SYSTEM_COLUMNS.contains(field) || bytes(field) > MAX_NAME_BYTES ? substitute(field) : field;
    }

    /** As much of the name as fits, and a digest of all of it. Tables have such columns, so this must never change. */
    public static String substitute(String name) {
        String suffix = "_" + digest(name).substring(0, SUFFIX_DIGITS);
        String start = name;
        while (bytes(start + suffix) > MAX_NAME_BYTES) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start + suffix;
    }

    private static int bytes(String name) {
        return name.getBytes(StandardCharsets.UTF_8).length;
    }

    public static String requireName(String kind, String name) {
        if (name.isBlank() || name.indexOf(0) >= 0 || bytes(name) > MAX_NAME_BYTES) {
            throw ProblemCode.INVALID_DEFINITION.because("The " + kind + " name '" + name
                    + "' does not fit PostgreSQL, whose names have 1 to " + MAX_NAME_BYTES + " bytes.");
        }
        return name;
    }

    /** A name for something of the user's. */
    public static String requireFreeName(String kind, String name) {
        if (name.startsWith(OWN_PREFIX)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "Names that start with " + OWN_PREFIX + " are reserved. Choose another " + kind + " name.");
        }
        return requireName(kind, name);
    }

    /** A short name of our own that is the same for the same parts. */
    public static String ownName(String purpose, String... parts) {
        return OWN_PREFIX + purpose + "_" + digest(parts);
    }

    /** Sixteen hex digits. */
    public static String digest(String... parts) {
        UUID digest = UUID.nameUUIDFromBytes(Json.write(parts).getBytes(StandardCharsets.UTF_8));
        return HexFormat.of().toHexDigits(digest.getLeastSignificantBits());
    }

    public static String id(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    public static String literal(Instant time) {
        return "timestamptz '" + time + "'";
    }

    /** {@code "a", "b"} */
    public static String list(Collection<String> names) {
        return each(names, "%1$s", ", ");
    }

    /** {@code t."a", t."b"} */
    public static String list(String alias, Collection<String> names) {
        return each(names, alias + ".%1$s", ", ");
    }

    /** {@code l."a" = r."a" AND l."b" = r."b"} */
    public static String match(String left, String right, Collection<String> names) {
        return each(names, left + ".%1$s = " + right + ".%1$s", " AND ");
    }

    /**
     * Whether the values are the same byte for byte, NULLs included. Unlike {@code =} it tells 1.0 from 1.00, and works
     * for json. Both sides must have the same types.
     */
    public static String identical(String left, String right, Collection<String> names) {
        return "(ROW(" + list(left, names) + ")::record *= ROW(" + list(right, names) + ")::record)";
    }

    /** The pattern once for each name, which is quoted and stands in for {@code %1$s}. */
    public static String each(Collection<String> names, String pattern, String separator) {
        return names.stream().map(name -> pattern.formatted(id(name))).collect(Collectors.joining(separator));
    }

    /** The assignments of an upsert, as in {@code "a" = excluded."a"}. */
    public static String takeExcluded(Collection<String> names) {
        return each(names, "%1$s = excluded.%1$s", ", ");
    }

    /** Puts each value in the place of its {@code {name}}. A value is never searched for names, so it may hold braces. */
    public static String fill(String template, Map<String, ?> values) {
        return PLACEHOLDER
                .matcher(template)
                .replaceAll(place ->
                        Matcher.quoteReplacement(Objects.requireNonNull(values.get(place.group(1)), place.group())
                                .toString()));
    }

    /** Both lists, with no name twice. */
    public static List<String> union(Collection<String> first, Collection<String> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    public static List<String> without(Collection<String> names, Collection<String> unwanted) {
        return names.stream().filter(name -> !unwanted.contains(name)).toList();
    }
}
