package dev.tidemark.sink.postgres.masterdata;

import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.REQUIRED;

import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.Warehouses;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A characteristic as a user defines it. */
@Schema(example = """
        {"connection":"dwh","schema":"md","key":["co_area","costcenter"],"attributes":["owner"],
         "timeDependentAttributes":["manager"],"navigation":["owner"]}""")
public record CharacteristicDefinition(
        @Schema(description = "A connection that targets may write to", requiredMode = REQUIRED) @Nullable
        String connection,

        @Schema(description = "The schema for its tables", requiredMode = REQUIRED) @Nullable
        String schema,

        @Schema(description = "The columns that identify a record", requiredMode = REQUIRED) @Nullable
        List<String> key,

        @Schema(description = "The attributes that have one value for all days") @Nullable
        List<String> attributes,

        @Schema(description = "The attributes whose values hold from one day to another") @Nullable
        List<String> timeDependentAttributes,

        @Schema(description = "The attributes to index, which can then filter records") @Nullable
        List<String> navigation) {

    /** So that {@code <name>_most_recent} is a name in PostgreSQL. */
    private static final int LONGEST_NAME = 51;

    private static final int MOST_COLUMNS = 1000;
    private static final List<String> OWN_COLUMNS =
            List.of("objvers", "changed", "datefrom", "dateto", "short", "medium", "long");

    /** @param warehouses gives the connection, which is asked for the schema's exact name */
    Characteristic resolve(String name, Warehouses warehouses) {
        if (connection == null || schema == null || key == null || key.isEmpty()) {
            throw invalid("A characteristic needs 'connection', 'schema' and 'key'.");
        }
        if (TargetSql.requireFreeName("characteristic", name).length() > LONGEST_NAME) {
            throw invalid(
                    "A characteristic's name has at most " + LONGEST_NAME + " characters, to fit those of its views.");
        }
        List<String> independent = Objects.requireNonNullElse(attributes, List.of());
        List<String> dependent = Objects.requireNonNullElse(timeDependentAttributes, List.of());
        requireFreeColumns(
                Stream.of(key, independent, dependent).flatMap(List::stream).toList());
        if (key.stream().anyMatch(Texts.LANGUAGE::equalsIgnoreCase)) {
            throw invalid("Texts have a column 'language', so no key column can. Rename it in a query.");
        }
        List<String> navigable = Objects.requireNonNullElse(navigation, List.<String>of()).stream()
                .map(typed -> Names.resolve("attribute", typed, TargetSql.union(independent, dependent)))
                .distinct()
                .toList();
        if (navigable.stream().anyMatch(Records.PARAMETERS::contains)) {
            throw invalid("No navigation attribute can be named as one of the parameters " + Records.PARAMETERS + ".");
        }
        Warehouse warehouse = warehouses.get(connection);
        String typedSchema = schema;
        String exactSchema = warehouse.transaction(session -> WarehouseCatalog.schema(session, typedSchema));
        return new Characteristic(name, warehouse.name(), exactSchema, key, independent, dependent, navigable);
    }

    private static void requireFreeColumns(List<String> columns) {
        if (columns.size() > MOST_COLUMNS) {
            throw invalid("A characteristic has at most " + MOST_COLUMNS + " key columns and attributes.");
        }
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        taken.addAll(OWN_COLUMNS);
        for (String column : columns) {
            if (!taken.add(TargetSql.requireFreeName("column", column))) {
                throw invalid("The column '" + column + "' is named twice, or as one of " + OWN_COLUMNS + ".");
            }
        }
    }

    private static Problem invalid(String detail) {
        return ProblemCode.INVALID_DEFINITION.because(detail);
    }
}
