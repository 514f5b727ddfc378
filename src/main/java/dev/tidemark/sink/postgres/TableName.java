package dev.tidemark.sink.postgres;

import dev.tidemark.problem.ProblemCode;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The exact name of a table or view. As a string it is quoted, for SQL. */
public record TableName(String schema, String name) {
    private static final String PART = "\\s*(\"(?:[^\"]|\"\")++\"|[^.\"]+?)\\s*";
    private static final Pattern TYPED = Pattern.compile("(?:" + PART + "\\.)?" + PART);
    private static final Pattern PLAIN = Pattern.compile("[^.\"\\s]+");
    private static final int LONGEST_TYPED = 300;

    /** {@code table} or {@code schema.table}, each part with or without double quotes. */
    public static TableName parse(String typed, Supplier<String> defaultSchema) {
        Matcher parts = TYPED.matcher(typed);
        if (typed.length() > LONGEST_TYPED || !parts.matches()) {
            throw ProblemCode.INVALID_DEFINITION.because("Write the table as schema.table, with double quotes around"
                    + " a part that holds a dot or a quote.");
        }
        String schema = parts.group(1) == null ? defaultSchema.get() : unquoted(parts.group(1));
        return new TableName(schema, unquoted(parts.group(2)));
    }

    public TableName sibling(String other) {
        return new TableName(schema, other);
    }

    /** Spells the name for people, in a form that {@link #parse} reads back. */
    public String display() {
        return Stream.of(schema, name)
                .map(part -> PLAIN.matcher(part).matches() ? part : TargetSql.id(part))
                .collect(Collectors.joining("."));
    }

    @Override
    public String toString() {
        return TargetSql.id(schema) + "." + TargetSql.id(name);
    }

    private static String unquoted(String part) {
        return part.startsWith("\"") ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
    }
}
