package dev.tidemark.sink.postgres;

import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Pieces of SQL in which users' names stay names. */
public final class TargetSql {
    /** Starts the name of every table and column that Tidemark keeps for itself in a target. */
    public static final String OWN_PREFIX = "tidemark_";

    /** PostgreSQL silently cuts longer names. */
    private static final int MAX_NAME_BYTES = 63;

    private TargetSql() {}

    public static String requireName(String kind, String name) {
        if (name.isBlank() || name.indexOf(0) >= 0 || name.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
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

    /** Both lists, with no name twice. */
    public static List<String> union(Collection<String> first, Collection<String> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    public static List<String> without(Collection<String> names, Collection<String> unwanted) {
        return names.stream().filter(name -> !unwanted.contains(name)).toList();
    }
}
