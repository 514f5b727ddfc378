package dev.tidemark.sink.iceberg;

import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.TargetDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Changes a table's columns so that they take a run. Iceberg knows columns by their ids, so no file is rewritten. */
record SchemaEvolution(Table table, IcebergTarget target) {
    /** The table's columns in the last run, in their order. */
    private static final String LAST_COLUMNS = "tidemark.columns";

    /** Begins the comment of a column that has been set aside, and is followed by its name before that. */
    private static final String FORMERLY = "Earlier values of ";

    /** Adds those of the columns that the table lacks. */
    void add(Map<String, Type> columns) {
        columns.forEach((name, type) -> {
            if (field(name) == null) {
                table.updateSchema().addColumn(null, name, type).commit();
            }
        });
    }

    /** Returns warnings for the user. */
    List<String> fit(StoredRun run) {
        Map<String, Type> wanted = target.columns(run.schema());
        boolean emptied = run.replaces() && !target.keepsHistory();
        List<String> warnings = new ArrayList<>();
        if (emptied) {
            followRenames(wanted);
        }
        add(wanted);
        wanted.forEach((name, type) -> {
            Type stored = Objects.requireNonNull(field(name)).type();
            if (IcebergTypes.holds(stored, type)) {
                return;
            }
            if (type.isPrimitiveType() && IcebergTypes.holds(type, stored)) {
                table.updateSchema().updateColumn(name, type.asPrimitiveType()).commit();
            } else if (run.replaces() || target.mode() == TargetDefinition.Mode.APPEND) {
                replace(name, type, emptied, run, warnings);
            } else {
                throw ProblemCode.TARGET_ERROR.because("The column '" + name + "' of " + target.name() + " is " + stored
                        + ", and Iceberg cannot widen that to " + type
                        + ". Start a FULL run, which replaces the column.");
            }
        });
        // Any value may turn out to be unfit or masked, and a row has none for a column that somebody else has added.
        table.schema().columns().stream()
                .filter(Types.NestedField::isRequired)
                .forEach(field -> table.updateSchema()
                        .setIdentifierFields(List.of())
                        .makeColumnOptional(field.name())
                        .commit());
        table.updateProperties().set(LAST_COLUMNS, Json.write(wanted.keySet())).commit();
        return warnings;
    }

    /** The columns that were set aside for one of those that the test accepts. */
    List<String> earlierColumns(Predicate<String> of) {
        return table.schema().columns().stream()
                .filter(field -> field.doc() != null
                        && field.doc().startsWith(FORMERLY)
                        && of.test(field.doc().substring(FORMERLY.length())))
                .map(Types.NestedField::name)
                .toList();
    }

    /**
     * Sources do not tell a rename from a drop and an add. A new name in the place of an old one of its type is taken
     * for one, but only by a run that replaces all rows, so that a wrong guess puts no value in a wrong column.
     */
    private void followRenames(Map<String, Type> wanted) {
        List<String> before = Json.readList(table.properties().getOrDefault(LAST_COLUMNS, "[]"), String.class);
        List<String> after = List.copyOf(wanted.keySet());
        for (int at = 0; before.size() == after.size() && at < after.size(); at++) {
            Types.NestedField old = field(before.get(at));
            String name = after.get(at);
            Types.NestedField early = field(name);
            if (old != null
                    && !after.contains(old.name())
                    && !before.contains(name)
                    && IcebergTypes.holds(old.type(), Objects.requireNonNull(wanted.get(name)))
                    && (early == null || !Partitioning.everUsed(table, early.fieldId()))) {
                if (early != null) {
                    table.updateSchema().deleteColumn(name).commit();
                }
                table.updateSchema().renameColumn(old.name(), name).commit();
            }
        }
    }

    /** Old values that are still needed stay under another name. So does a column that old partitions refer to. */
    private void replace(String name, Type type, boolean emptied, StoredRun run, List<String> warnings) {
        boolean partitions =
                Partitioning.everUsed(table, Objects.requireNonNull(field(name)).fieldId());
        String aside = name + "_before_run_" + run.number();
        Partitioning.remove(table, name);
        if (emptied && !partitions) {
            table.updateSchema()
                    .addColumn(null, aside, type)
                    .moveAfter(aside, name)
                    .commit();
            table.updateSchema().deleteColumn(name).commit();
            table.updateSchema().renameColumn(aside, name).commit();
            return;
        }
        table.updateSchema()
                .updateColumnDoc(name, FORMERLY + name)
                .renameColumn(name, aside)
                .commit();
        add(Map.of(name, type));
        warnings.add("Iceberg cannot change the type of '" + name + "' to " + type + ", so the old column is now '"
                + aside + "'.");
        if (partitions) {
            try {
                Partitioning.apply(table, target.partitionBy());
            } catch (Problem unfit) {
                warnings.add("The table is no longer partitioned by '" + name + "': " + unfit.detail());
            }
        }
    }

    private Types.@Nullable NestedField field(String name) {
        return table.schema().asStruct().field(name);
    }
}
