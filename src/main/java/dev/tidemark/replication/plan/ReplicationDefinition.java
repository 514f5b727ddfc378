package dev.tidemark.replication.plan;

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
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A replication as a user declares it.
 *
 * @param tables names and patterns; empty for all tables that the role may read
 * @param overrides by the name of one table
 * @param mask by a pattern of columns
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ReplicationDefinition(
        String connection,
        List<String> tables,
        List<String> exclude,
        ReplicationMethod method,
        Map<String, TableOverride> overrides,
        Map<String, Mask> mask,
        Newcomers newTables,
        Newcomers newColumns,
        @Nullable ReplicationTarget target,
        @Nullable Schedule schedule,
        String retention,
        OnGap onGap) {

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
            @Nullable List<String> key,
            @Nullable List<String> columns,
            @Nullable List<Filter> filters,
            @Nullable Map<String, Mask> mask,
            @Nullable DeltaSpec delta,
            @Nullable String targetTable) {
        static final TableOverride NONE = new TableOverride(null, null, null, null, null, null);
    }

    /** @param schema null where each table keeps its own */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record ReplicationTarget(
            TargetDefinition.Kind kind,
            @Nullable String connection,
            @Nullable String schema,
            TargetDefinition.@Nullable Mode mode,
            Naming names,
            TargetDefinition.@Nullable Write write) {
        public ReplicationTarget {
            kind = Objects.requireNonNullElse(kind, TargetDefinition.Kind.TABLE);
            names = Objects.requireNonNullElse(names, Naming.KEEP);
        }

        TargetDefinition of(QualifiedName table) {
            Map<String, Object> fields = new HashMap<>(Map.of("kind", kind, "table", table.toString()));
            fields.computeIfAbsent("connection", field -> connection);
            fields.computeIfAbsent("mode", field -> mode);
            fields.computeIfAbsent("write", field -> write);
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

    /** With one spelling for the connection, the schedule and the retention. */
    public ReplicationDefinition checked(Sources sources, Instant now) {
        if (connection == null) {
            throw ProblemCode.INVALID_DEFINITION.because("Give the connection. GET /api/v1/connections lists them.");
        }
        if (schedule != null && Boolean.TRUE.equals(schedule.continuous())) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "A replication has no continuous schedule. Give every, which may be as short as 1s.");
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
                onGap);
    }
}
