package dev.tidemark.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column with its logical type, which its source resolves. Code behind the source decides by these facts, never by
 * {@code sourceType}. In an array, they describe the elements.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Column(
        @Schema(description = "The column's name") String name,

        @Schema(description = "Its logical type, or that of an array's elements")
        ColumnType type,

        @Schema(description = "Whether it holds arrays") boolean array,

        @Schema(description = "The type as the source spells it in DDL, such as numeric(12,2)[]")
        String sourceType,

        @Schema(description = "The declared digits of a decimal; null if it is unbounded or no decimal") @Nullable
        Integer precision,

        @Schema(description = "The digits of a decimal behind the point") @Nullable
        Integer scale,

        @Schema(description = "Whether it can be NULL") boolean nullable,

        @Schema(description = "The most characters of a text; null if it is unbounded or no text") @Nullable
        Integer length,

        @Schema(description = "The digits of a second that a time or timestamp keeps; null if that is unknown")
        @Nullable
        Integer fractionDigits,

        @Schema(
                description = "What else is known of the type, such as that a text is JSON; null in what the first "
                        + "release stored")
        @Nullable
        List<ColumnTrait> traits) {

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
