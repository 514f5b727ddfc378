package dev.tidemark.definition.entity;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A checked definition.
 */
@Schema(name = "Entity")
public record DefinedEntity(
        @Schema(description = "The entity's name") String name,
        @JsonUnwrapped Definition definition,

        @Schema(description = "The columns as readers see them, when the entity was last PUT")
        List<Column> columns,

        @Schema(description = "What may lose rows or be slow")
        List<String> warnings,

        @Schema(description = "When it was created") Instant createdAt,

        @Schema(description = "When its definition was last stored")
        Instant updatedAt) {

    /** The exact name of the column that a user means. */
    public String column(String typed) {
        return Names.find("column", typed, Column.names(columns))
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                        "The entity '" + name + "' has no column '" + typed + "'. Choose from " + Column.names(columns)
                                + ", or PUT the entity again if the column is new."));
    }

    /** The exact name of a column to filter by. A filter on a masked column would let its values be guessed. */
    public String filterColumn(String typed) {
        String exact = column(typed);
        if (definition.masks().containsKey(exact)) {
            throw maskedFilter(exact);
        }
        return exact;
    }

    static Problem maskedFilter(String column) {
        return ProblemCode.INVALID_DEFINITION.because(
                "The column '" + column
                        + "' is masked, so no filter may use it: that would let its values be guessed. Take it out of the filters.");
    }

    /** The columns of a {@link #projection}. */
    public List<Column> columnsOf(List<String> projection) {
        return columns.stream()
                .filter(column -> projection.isEmpty() || projection.contains(column.name()))
                .toList();
    }

    /** The chosen columns and the key, in the entity's order; empty for all columns. */
    public List<String> projection(@Nullable List<String> typed) {
        if (typed == null || typed.isEmpty()) {
            return List.of();
        }
        Set<String> chosen = typed.stream().distinct().map(this::column).collect(Collectors.toSet());
        return Column.names(columns).stream()
                .filter(column ->
                        chosen.contains(column) || definition.keyColumns().contains(column))
                .toList();
    }
}
