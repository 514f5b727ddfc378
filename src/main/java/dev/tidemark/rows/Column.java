package dev.tidemark.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column with its logical type, which its source resolves. Code behind the source decides by these facts, never by
 * {@code sourceType}. In an array, they describe the elements.
 *
 * @param sourceType the type as the source spells it in DDL, such as {@code numeric(12,2)[]}
 * @param precision the declared digits of a decimal; null if it is unbounded or no decimal
 * @param length the most characters of a text; null if it is unbounded or no text
 * @param fractionDigits the digits of a second that a time or timestamp keeps; null if that is unknown
 * @param traits null if only the spelling is known, as in what the first release stored; a {@link RowSchema} then
 *     resolves the type
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Column(
        String name,
        ColumnType type,
        boolean array,
        String sourceType,
        @Nullable Integer precision,
        @Nullable Integer scale,
        boolean nullable,
        @Nullable Integer length,
        @Nullable Integer fractionDigits,
        @Nullable List<ColumnTrait> traits) {

    public Column(
            String name,
            ColumnType type,
            boolean array,
            String sourceType,
            @Nullable Integer precision,
            @Nullable Integer scale,
            boolean nullable) {
        this(name, type, array, sourceType, precision, scale, nullable, null, null, null);
    }

    public static Column of(String name, ColumnType type, String sourceType) {
        return new Column(name, type, false, sourceType, null, null, true);
    }

    public static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    public boolean has(ColumnTrait trait) {
        return traits != null && traits.contains(trait);
    }

    public Column withName(String name) {
        return new Column(name, type, array, sourceType, precision, scale, nullable, length, fractionDigits, traits);
    }

    public Column withNullable(boolean nullable) {
        return new Column(name, type, array, sourceType, precision, scale, nullable, length, fractionDigits, traits);
    }

    /** @param size the declared length of a text or the fraction digits of a time; other types ignore it */
    public Column resolved(@Nullable Integer size, Collection<ColumnTrait> traits) {
        return new Column(
                name,
                type,
                array,
                sourceType,
                precision,
                scale,
                nullable,
                traits.contains(ColumnTrait.CHARACTERS) ? size : null,
                type.hasTimeOfDay() ? size : null,
                traits.stream().sorted().toList());
    }
}
