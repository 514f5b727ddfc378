package dev.tidemark.definition.entity;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.DecimalType;
import dev.tidemark.rows.Mask;
import dev.tidemark.source.Origin;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An entity as a user defines it. Once checked, it has exact names and a key. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@Schema(name = "EntityDefinition")
public record Definition(
        @Schema(description = "The name of a configured connection")
        String connection,

        @Schema(description = "A table or view. Give one of table, query, function and entitySet") @Nullable
        String table,

        @Schema(description = "A SELECT, which runs read-only") @Nullable
        String query,

        @Schema(description = "A function that returns a set of rows") @Nullable
        String function,

        @Schema(description = "The SAP OData service that has the entitySet") @Nullable
        String service,

        @Schema(description = "The entity set of an SAP service") @Nullable
        String entitySet,

        @Schema(description = "The columns that identify a row; by default the primary key") @Nullable
        List<String> key,

        @Schema(description = "The columns to hide, each by HASH or NULL") @Nullable
        Map<String, Mask> mask,

        @Schema(description = "A precision and scale for computed decimal columns, by name") @Nullable
        Map<String, DecimalType> decimals,

        @Schema(description = "How changes are found") DeltaSpec delta) {

    public Origin origin() {
        List<Origin> given = new ArrayList<>();
        if (table != null) {
            given.add(new Origin.Table(table));
        }
        if (query != null) {
            given.add(new Origin.Query(query));
        }
        if (function != null) {
            given.add(new Origin.Function(function));
        }
        if (service != null && entitySet != null) {
            given.add(new Origin.EntitySet(service, entitySet));
        }
        if (given.size() != 1 || (service == null) != (entitySet == null)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "Give exactly one of table, query and function, or for SAP both service and entitySet.");
        }
        return given.get(0);
    }

    public List<String> keyColumns() {
        return Objects.requireNonNullElse(key, List.of());
    }

    public Map<String, Mask> masks() {
        return Objects.requireNonNullElse(mask, Map.of());
    }

    Map<String, DecimalType> decimalTypes() {
        return Objects.requireNonNullElse(decimals, Map.of());
    }

    /** The key and the pointer, whose values show in positions and in every row. */
    List<String> unmaskableColumns() {
        List<String> pointer = delta.parse() instanceof Delta.Pointer parsed ? parsed.columns() : List.of();
        return Stream.concat(keyColumns().stream(), pointer.stream()).toList();
    }

    Definition withMasks(Map<String, Mask> masks) {
        return new Definition(
                connection,
                table,
                query,
                function,
                service,
                entitySet,
                key,
                masks.isEmpty() ? null : masks,
                decimals,
                delta);
    }

    static Definition of(CapturedEntity entity, Map<String, DecimalType> decimals, DeltaSpec delta) {
        Origin origin = entity.origin();
        return new Definition(
                entity.source().name(),
                origin instanceof Origin.Table table ? table.name() : null,
                origin instanceof Origin.Query query ? query.sql() : null,
                origin instanceof Origin.Function function ? function.name() : null,
                origin instanceof Origin.EntitySet set ? set.service() : null,
                origin instanceof Origin.EntitySet set ? set.name() : null,
                entity.key(),
                null,
                decimals.isEmpty() ? null : decimals,
                delta);
    }

    /** Whether positions made under {@code before} still hold. Safety, guard, reconcile, masks and decimals may change. */
    boolean continues(Definition before) {
        return Json.same(essence(), before.essence());
    }

    private List<@Nullable Object> essence() {
        return Arrays.asList(
                connection,
                table,
                query,
                function,
                service,
                entitySet,
                key,
                delta.method(),
                delta.field(),
                delta.timeField(),
                delta.fallbackField(),
                delta.zone(),
                delta.rangeBy(),
                delta.additive(),
                delta.deletion(),
                delta.tables());
    }
}
