package dev.tidemark.sink.iceberg;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A table's partitions as a user writes them: {@code status}, {@code day(created_at)} or {@code bucket(16, id)}. */
final class Partitioning {
    private static final Pattern TRANSFORM = Pattern.compile(
            "(?is)(year|month|day|hour|identity)s?\\s*\\((.+)\\)|(bucket|truncate)\\s*\\(\\s*(\\d{1,9})\\s*,(.+)\\)");

    private Partitioning() {}

    /** @param transform as Iceberg spells it in metadata, such as {@code bucket[16]} */
    private record Part(String transform, String column) {
        Term term() {
            return Expressions.transform(column, Transforms.fromString(transform));
        }
    }

    /** Refuses what does not fit the columns. */
    static void check(List<String> typed, Schema schema) {
        if (parts(typed, schema).size() < typed.size()) {
            throw ProblemCode.INVALID_DEFINITION.because("partitionBy has an entry twice.");
        }
    }

    /** Files that the table has keep their partitions. */
    static void apply(Table table, List<String> typed) {
        Set<Part> wanted = parts(typed, table.schema());
        Map<Part, String> present = present(table);
        if (!wanted.equals(present.keySet())) {
            try {
                UpdatePartitionSpec update = table.updateSpec();
                present.forEach((part, name) -> {
                    if (!wanted.contains(part)) {
                        update.removeField(name);
                    }
                });
                wanted.stream()
                        .filter(part -> !present.containsKey(part))
                        .forEach(part -> update.addField(part.term()));
                update.commit();
            } catch (IllegalArgumentException | ValidationException refused) {
                throw ProblemCode.INVALID_DEFINITION.because(
                        "Iceberg refuses this partitionBy: " + refused.getMessage());
            }
        }
    }

    /** Stops partitioning by a column. */
    static void remove(Table table, String column) {
        present(table).forEach((part, name) -> {
            if (part.column().equals(column)) {
                table.updateSpec().removeField(name).commit();
            }
        });
    }

    static boolean everUsed(Table table, int fieldId) {
        return table.specs().values().stream()
                .anyMatch(spec -> !spec.getFieldsBySourceId(fieldId).isEmpty());
    }

    private static Map<Part, String> present(Table table) {
        return table.spec().fields().stream()
                .collect(Collectors.toMap(
                        field -> new Part(
                                field.transform().toString(), table.schema().findColumnName(field.sourceId())),
                        PartitionField::name));
    }

    private static Set<Part> parts(List<String> typed, Schema schema) {
        return typed.stream()
                .map(each -> parse(each.strip(), schema))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static Part parse(String typed, Schema schema) {
        List<String> names =
                schema.columns().stream().map(Types.NestedField::name).toList();
        Matcher call = TRANSFORM.matcher(typed);
        Part part = new Part("identity", typed);
        if (call.matches() && !names.contains(typed)) {
            part = call.group(1) != null
                    ? new Part(call.group(1), call.group(2))
                    : new Part(call.group(3) + "[" + Integer.parseInt(call.group(4)) + "]", call.group(5));
        }
        String column = Names.find("column", part.column().strip(), names)
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                        "partitionBy has '" + typed + "'. Give one of the columns " + names
                                + ", or year, month, day or hour(column), or bucket or truncate(number, column)."));
        String transform = part.transform().toLowerCase(Locale.ROOT);
        Type type = schema.asStruct().fieldType(column);
        if (transform.endsWith("[0]")
                || !type.isPrimitiveType()
                || !Transforms.fromString(transform).canTransform(type)) {
            throw ProblemCode.INVALID_DEFINITION.because("partitionBy has '" + typed
                    + "', which Iceberg cannot apply to a column of the type " + type + ".");
        }
        // A manifest's bounds of its partitions would be in Java's order of UUIDs, by which other readers miss rows.
        if (transform.equals("identity") && type.typeId() == Type.TypeID.UUID) {
            throw ProblemCode.INVALID_DEFINITION.because("partitionBy has '" + typed
                    + "', but engines disagree on the order of uuid partitions and would miss rows. Give bucket(16, "
                    + column + ").");
        }
        return new Part(transform, column);
    }
}
