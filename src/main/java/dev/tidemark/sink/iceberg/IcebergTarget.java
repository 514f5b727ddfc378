package dev.tidemark.sink.iceberg;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** One subscription's Iceberg table as it is defined. */
record IcebergTarget(TargetDefinition definition, SubscribedTable subscribed) {
    static final String VALID_FROM = "valid_from";
    static final String VALID_TO = "valid_to";

    /** Holds, as a JSON object, the values that their columns' types cannot. */
    static final String UNFIT = "_unfit";

    private static final int LONGEST_NAME = 255;

    static TableIdentifier parseName(String typed) {
        TableName parsed = TableName.parse(typed, () -> {
            throw ProblemCode.INVALID_DEFINITION.because("Write an Iceberg table as namespace.table.");
        });
        if (!parsed.schema().matches("[^./\\\\\\p{Cntrl}]{1," + LONGEST_NAME + "}")
                || !parsed.name().matches("[^/\\\\\\p{Cntrl}]{1," + LONGEST_NAME + "}")) {
            throw ProblemCode.INVALID_DEFINITION.because("The names of an Iceberg namespace and table have at most "
                    + LONGEST_NAME + " characters and no slash, and a namespace has no dot.");
        }
        return TableIdentifier.of(parsed.schema(), parsed.name());
    }

    TableIdentifier name() {
        return parseName(definition.required("table"));
    }

    SubscriptionId id() {
        return subscribed.id();
    }

    TargetDefinition.Mode mode() {
        return Objects.requireNonNull(definition.mode());
    }

    boolean keepsHistory() {
        return mode() == TargetDefinition.Mode.HISTORY;
    }

    boolean copies() {
        return definition.write() == TargetDefinition.Write.COPY;
    }

    List<String> partitionBy() {
        return Objects.requireNonNullElse(definition.partitionBy(), List.of());
    }

    String layout() {
        return mode() + " " + definition.naming();
    }

    String columnFor(String field) {
        String name = definition.naming().apply(field);
        boolean taken = name.equalsIgnoreCase(UNFIT)
                || (keepsHistory() && (name.equalsIgnoreCase(VALID_FROM) || name.equalsIgnoreCase(VALID_TO)));
        return taken ? TargetSql.substitute(name) : name;
    }

    List<String> columnsFor(Collection<String> fields) {
        return fields.stream().map(this::columnFor).toList();
    }

    /** The fields of such rows that the table takes. The change time is one only where the subscription asks for it. */
    List<Column> fields(RowSchema schema) {
        List<Column> fields = new ArrayList<>(schema.columns());
        String changeTime = schema.changeTimeField();
        if (!keepsHistory()
                && changeTime != null
                && changeTime.equals(subscribed.schema().changeTimeField())) {
            fields.add(Column.of(changeTime, ColumnType.TIMESTAMP_TZ, "timestamptz"));
        }
        return fields;
    }

    /** The columns that such rows need, in their order. */
    Map<String, Type> columns(RowSchema schema) {
        definition.naming().requireDistinct(subscribed.entity(), Column.names(fields(schema)));
        Map<String, Type> columns = new LinkedHashMap<>();
        fields(schema).forEach(field -> columns.put(columnFor(field.name()), IcebergTypes.of(field)));
        if (keepsHistory()) {
            columns.put(VALID_FROM, Types.TimestampType.withZone());
            columns.put(VALID_TO, Types.TimestampType.withZone());
        }
        return columns;
    }

    Schema newSchema() {
        AtomicInteger ids = new AtomicInteger();
        List<Types.NestedField> fields = new ArrayList<>();
        columns(subscribed.schema())
                .forEach((name, type) -> fields.add(Types.NestedField.optional(fields.size() + 1, name, type)));
        return new Schema(TypeUtil.assignFreshIds(Types.StructType.of(fields), ids::incrementAndGet)
                .asStructType()
                .fields());
    }
}
