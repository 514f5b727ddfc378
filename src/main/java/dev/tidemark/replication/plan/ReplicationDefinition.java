package dev.tidemark.replication.plan;

import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.NOT_REQUIRED;
import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.REQUIRED;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.definition.subscription.OnGap;
import dev.tidemark.definition.subscription.Schedule;
import dev.tidemark.definition.subscription.SettingsCheck;
import dev.tidemark.input.Durations;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Mask;
import dev.tidemark.sink.Naming;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Sources;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A replication as a user declares it.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ReplicationDefinition(
        @Schema(description = "The source, which cannot be changed later")
        String connection,

        @Schema(
                description = "Names and patterns such as sales.*; by default all tables that the role may read",
                requiredMode = NOT_REQUIRED)
        List<String> tables,

        @Schema(description = "Names and patterns of tables to leave out", requiredMode = NOT_REQUIRED)
        List<String> exclude,

        @Schema(
                description = "How changes are found. AUTO, the default, takes the best that each table allows",
                requiredMode = NOT_REQUIRED)
        ReplicationMethod method,

        @Schema(description = "What differs for single tables, by name", requiredMode = NOT_REQUIRED)
        Map<String, TableOverride> overrides,

        @Schema(description = "The columns to hide, by a pattern such as *.email*", requiredMode = NOT_REQUIRED)
        Map<String, Mask> mask,

        @Schema(
                description = "Whether later tables join by themselves (the default) or wait to be admitted",
                requiredMode = NOT_REQUIRED)
        Newcomers newTables,

        @Schema(
                description = "Whether later columns join by themselves (the default) or wait to be admitted",
                requiredMode = NOT_REQUIRED)
        Newcomers newColumns,

        @Schema(description = "Where the tables are copied to. Without it, you read and confirm the runs") @Nullable
        ReplicationTarget target,

        @Schema(description = "When runs start by themselves") @Nullable
        Schedule schedule,

        @Schema(
                description = "How long rows stay stored after their confirmation; 72h by default",
                requiredMode = NOT_REQUIRED)
        String retention,

        @Schema(
                description = "After a gap, HEAL (the default) loads the table again, and STOP waits for a reinit",
                requiredMode = NOT_REQUIRED)
        OnGap onGap,

        @Schema(
                description =
                        "Whether a table that is loaded again also gets a delete for each key that is gone, as Kafka needs")
        @Nullable
        Boolean deletesOnReplace) {

    /** How the changes of its tables are found. */
    public enum ReplicationMethod {
        AUTO,
        LOG,
        TRIGGER,
        COMPARE
    }

    /** What becomes of tables or columns that appear later. */
    public enum Newcomers {
        INCLUDE,
        HOLD
    }

    /** What differs for one table. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record TableOverride(
            @Schema(description = "The columns that identify a row") @Nullable
            List<String> key,

            @Schema(description = "The columns to read; by default all") @Nullable
            List<String> columns,

            @Schema(description = "Conditions that a row must all meet") @Nullable
            List<Filter> filters,

            @Schema(description = "The columns to hide, each by HASH or NULL") @Nullable
            Map<String, Mask> mask,

            @Schema(description = "How this table's changes are found") @Nullable
            DeltaSpec delta,

            @Schema(description = "Its name in the target") @Nullable
            String targetTable,

            @Schema(description = "For an ICEBERG target: what its table is partitioned by") @Nullable
            List<String> partitionBy) {
        static final TableOverride NONE = new TableOverride(null, null, null, null, null, null, null);
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record ReplicationTarget(
            @Schema(description = "TABLE (the default) for PostgreSQL, or ICEBERG", requiredMode = NOT_REQUIRED)
            TargetDefinition.Kind kind,

            @Schema(description = "A connection that targets may write to", requiredMode = REQUIRED) @Nullable
            String connection,

            @Schema(description = "The schema for all tables; by default each keeps its own") @Nullable
            String schema,

            @Schema(description = "How runs are applied; OVERWRITE by default")
            TargetDefinition.@Nullable Mode mode,

            @Schema(
                    description = "KEEP (the default), or SNAKE_CASE to turn InvoiceId into invoice_id",
                    requiredMode = NOT_REQUIRED)
            Naming names,

            @Schema(
                    description = "For ICEBERG: whether old rows go by delete files (DELETES) or by rewriting data "
                            + "files (COPY)")
            TargetDefinition.@Nullable Write write) {
        public ReplicationTarget {
            kind = Objects.requireNonNullElse(kind, TargetDefinition.Kind.TABLE);
            names = Objects.requireNonNullElse(names, Naming.KEEP);
        }

        TargetDefinition of(QualifiedName table, @Nullable List<String> partitionBy) {
            Map<String, Object> fields = new HashMap<>(Map.of("kind", kind, "table", table.toString()));
            fields.computeIfAbsent("connection", field -> connection);
            fields.computeIfAbsent("mode", field -> mode);
            fields.computeIfAbsent("write", field -> write);
            fields.computeIfAbsent("partitionBy", field -> partitionBy);
            fields.computeIfAbsent("names", field -> names == Naming.KEEP ? null : names);
            return Json.MAPPER.convertValue(fields, TargetDefinition.class);
        }
    }

    public ReplicationDefinition {
        tables = Objects.requireNonNullElse(tables, List.of());
        exclude = Objects.requireNonNullElse(exclude, List.of());
        method = Objects.requireNonNullElse(method, ReplicationMethod.AUTO);
        overrides = new TreeMap<>(Objects.requireNonNullElse(overrides, Map.of()));
        mask = new TreeMap<>(Objects.requireNonNullElse(mask, Map.of()));
        newTables = Objects.requireNonNullElse(newTables, Newcomers.INCLUDE);
        newColumns = Objects.requireNonNullElse(newColumns, Newcomers.INCLUDE);
        retention = Objects.requireNonNullElse(retention, SettingsCheck.DEFAULT_RETENTION);
        onGap = Objects.requireNonNullElse(onGap, OnGap.HEAL);
    }

    public boolean runsContinuously() {
        return schedule != null && Boolean.TRUE.equals(schedule.continuous());
    }

    /** With one spelling for the connection, the schedule and the retention. */
    public ReplicationDefinition checked(Sources sources, Instant now) {
        if (connection == null) {
            throw ProblemCode.INVALID_DEFINITION.because("Give the connection. GET /api/v1/connections lists them.");
        }

        return new ReplicationDefinition(
                sources.get(connection).name(),
                tables,
                exclude,
                method,
                overrides,
                mask,
                newTables,
                newColumns,
                target,
                schedule == null ? null : schedule.checked(now),
                Durations.format(Durations.parse(retention)),
                onGap,
                Boolean.TRUE.equals(deletesOnReplace) ? true : null);
    }
}
