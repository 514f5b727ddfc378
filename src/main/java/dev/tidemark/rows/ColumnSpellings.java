package dev.tidemark.rows;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a logical type from the spelling of a source's type. The first release stored only the spelling, so this knows
 * its three kinds of source, and those sources resolve their columns here too. A new source needs no entry.
 */
public final class ColumnSpellings {
    private static final Pattern SIZE = Pattern.compile("\\((\\d{1,9})\\)");
    private static final int MICROSECONDS = 6;

    private ColumnSpellings() {}

    public static Column postgres(Column column) {
        String name = SIZE.matcher(column.sourceType()).replaceFirst("").replace("[]", "");
        List<ColumnTrait> traits = switch (name) {
            case "text", "name", "character varying" -> List.of(ColumnTrait.CHARACTERS);
            case "character", "bpchar" -> List.of(ColumnTrait.CHARACTERS, ColumnTrait.BLANK_PADDED);
            case "uuid" -> List.of(ColumnTrait.UUID);
            case "json", "jsonb" -> List.of(ColumnTrait.JSON);
            case "box" -> column.array() ? List.of(ColumnTrait.SEMICOLON_SEPARATED) : List.of();
            default -> name.endsWith("citext") ? List.of(ColumnTrait.CHARACTERS) : List.of();
        };
        return column.resolved(size(column, MICROSECONDS), traits);
    }

    public static Column mysql(Column column) {
        List<ColumnTrait> traits = switch (column.sourceType().split("\\W", 2)[0]) {
            case "varchar", "tinytext", "text", "mediumtext", "longtext" -> List.of(ColumnTrait.CHARACTERS);
            case "char" -> List.of(ColumnTrait.CHARACTERS, ColumnTrait.BLANK_PADDED);
            case "uuid" -> List.of(ColumnTrait.UUID);
            case "json" -> List.of(ColumnTrait.JSON);
            default ->
                switch (column.type()) {
                    case TIME -> List.of(ColumnTrait.ELAPSED);
                    case DATE, TIMESTAMP, TIMESTAMP_TZ -> List.of(ColumnTrait.ZERO_DATES);
                    default -> List.of();
                };
        };
        return column.resolved(size(column, 0), traits);
    }

    public static Column odp(Column column) {
        List<ColumnTrait> traits = switch (column.type()) {
            case DECIMAL -> List.of(ColumnTrait.EXCESS_DIGITS);
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> List.of(ColumnTrait.ZERO_DATES);
            default -> column.sourceType().equals("Edm.String") ? List.of(ColumnTrait.CHARACTERS) : List.of();
        };
        return column.resolved(null, traits);
    }

    /** Leaves a column as it is if its source has resolved it. */
    static Column resolve(Column column, String vendor) {
        if (column.traits() != null) {
            return column;
        }
        return switch (vendor) {
            case "postgresql" -> postgres(column);
            case "mysql", "mariadb" -> mysql(column);
            case "odp" -> odp(column);
            default -> column.resolved(null, List.of());
        };
    }

    private static @Nullable Integer size(Column column, int defaultFractionDigits) {
        Matcher size = SIZE.matcher(column.sourceType());
        if (size.find()) {
            return Integer.valueOf(size.group(1));
        }
        return column.type().hasTimeOfDay() ? defaultFractionDigits : null;
    }
}
