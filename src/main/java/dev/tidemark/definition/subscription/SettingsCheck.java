package dev.tidemark.definition.subscription;

import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.input.Durations;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.rows.Versions;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Filters;
import java.time.Clock;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Checks a subscription's settings against its entity, without asking the source. */
@Component
public class SettingsCheck {
    public static final String DEFAULT_RETENTION = "72h";
    private static final Pattern FIELD_NAME = Pattern.compile("\\P{Cntrl}{1,128}");

    private final Filters filters;
    private final PackageLimits packages;
    private final Clock clock;

    SettingsCheck(Filters filters, PackageLimits packages, Clock clock) {
        this.filters = filters;
        this.packages = packages;
        this.clock = clock;
    }

    public Settings check(DefinedEntity entity, SettingsRequest typed) {
        packages.check(typed.packageRows(), typed.packageBytes());
        List<Filter> initFilters = filters.resolve(typed.initFilters(), entity::filterColumn);
        Settings settings = new Settings(
                Objects.requireNonNullElse(
                        typed.initMode(), initFilters.isEmpty() ? InitMode.WITH_DATA : InitMode.FILTERED),
                typed.startPointer(),
                entity.projection(typed.columns()),
                filters.resolve(typed.filters(), entity::filterColumn),
                initFilters,
                Objects.requireNonNullElse(typed.packageRows(), packages.defaultRows()),
                Objects.requireNonNullElse(
                        typed.packageBytes(), packages.defaultSize().toBytes()),
                Objects.requireNonNullElse(typed.operationField(), RowSchema.DEFAULT_OPERATION_FIELD),
                typed.changeTimeField(),
                typed.schedule() == null ? null : typed.schedule().checked(clock.instant()),
                Durations.format(Durations.parse(Objects.requireNonNullElse(typed.retention(), DEFAULT_RETENTION))),
                !Boolean.FALSE.equals(typed.spill()),
                Objects.requireNonNullElse(typed.onGap(), OnGap.HEAL),
                Boolean.TRUE.equals(typed.deletesOnReplace()),
                Objects.requireNonNullElse(typed.versions(), Versions.LATEST));
        if (settings.deletesOnReplace() && entity.definition().keyColumns().isEmpty()) {
            throw invalid("deletesOnReplace names the keys that went, and the entity has no key. Give it one.");
        }
        if (settings.versions() == Versions.ALL) {
            requireHistory(entity, settings);
        }
        if (settings.schedule() != null
                && settings.schedule().firesOnChange()
                && !(EnumSet.of(DeltaMethod.LOG, DeltaMethod.TRIGGER)
                                .contains(entity.definition().delta().method())
                        && settings.followsChanges())) {
            throw invalid(
                    "A continuous schedule needs LOG or TRIGGER, which can tell that a row has changed, and no FULL_EACH_RUN. Use schedule.every.");
        }
        requireConsistent(settings);
        requireFreeFields(entity, settings);
        return settings;
    }

    /** Whether every field that {@code typed} gives has the stored value. */
    public boolean agrees(DefinedEntity entity, SettingsRequest typed, Settings stored) {
        return Json.same(check(entity, typed.over(stored)), stored);
    }

    private static void requireHistory(DefinedEntity entity, Settings settings) {
        DeltaSpec delta = entity.definition().delta();
        if (delta.method() != DeltaMethod.LOG) {
            throw invalid("versions ALL needs the delta method LOG, since " + delta.method()
                    + " sees only a row's latest state.");
        }
        if (delta.tables() != null) {
            throw invalid(
                    "versions ALL needs a table: the log has no past rows of a view or a query. Subscribe to the tables under it.");
        }
        if (delta.reconciles() || !settings.followsChanges()) {
            throw invalid(
                    "versions ALL follows every change in the log, so it goes with neither delta.reconcile nor FULL_EACH_RUN.");
        }
        new RowSchema(
                        "",
                        entity.columnsOf(settings.columns()),
                        List.of(),
                        settings.operationField(),
                        settings.changeTimeField())
                .with(Versions.ALL);
    }

    private static void requireConsistent(Settings settings) {
        InitMode mode = settings.initMode();
        if ((mode == InitMode.FILTERED) == settings.initFilters().isEmpty()) {
            throw invalid("initFilters and the initMode FILTERED go together. Give both or neither.");
        }
        if (settings.startPointerText() != null && (mode == InitMode.FILTERED || mode == InitMode.FULL_EACH_RUN)) {
            throw invalid("startPointer skips the initial load, which the initMode " + mode + " needs. Choose one.");
        }
        if (!settings.spill() && settings.schedule() != null) {
            throw invalid("A scheduled run has no reader, so with spill false its rows would be lost. Choose one.");
        }
    }

    private static void requireFreeFields(DefinedEntity entity, Settings settings) {
        if (Stream.of(settings.operationField(), settings.changeTimeField())
                .anyMatch(field -> field != null && !FIELD_NAME.matcher(field).matches())) {
            throw invalid(
                    "operationField and changeTimeField must have 1 to 128 characters, and no control character.");
        }
        RowSchema.requireDistinctFields(
                entity.columnsOf(settings.columns()), settings.operationField(), settings.changeTimeField());
    }

    private static Problem invalid(String detail) {
        return ProblemCode.INVALID_DEFINITION.because(detail);
    }
}
