package dev.tidemark.engine.execution;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.ReaderCopy;
import dev.tidemark.capture.RunType;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.subscription.InitMode;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.run.RunStart;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.RowSchema;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that one attempt of a run works from, as the state database had it when the attempt began. */
public record RunContext(
        RunLease lease,
        RunView run,
        RunRequest request,
        DefinedEntity entity,
        Subscription subscription,
        Settings settings,
        CapturedSubscription captured,
        Masking masking,
        Capture capture,
        @Nullable Plan storedPlan,
        @Nullable String memo,
        Runnable fence) {

    CaptureRequest captureRequest() {
        boolean init = run.type() == RunType.INIT;
        boolean loadsAll = subscription.loadsAll();
        String startPointer = init && !loadsAll ? settings.startPointerText() : null;
        return new CaptureRequest(
                run.number(),
                run.type(),
                subscription.positions().current(),
                subscription.positions().repeat(),
                !init || loadsAll || startPointer != null || settings.initMode() != InitMode.WITHOUT_DATA,
                init && !loadsAll ? settings.initFilters() : Objects.requireNonNullElse(request.filters(), List.of()),
                startPointer,
                request.untilText(),
                request.columns() != null,
                new ReaderCopy(
                        settings.skipsRows() || subscription.consumer() == Subscription.Consumer.APPENDING_TARGET,
                        settings.deletesOnReplace(),
                        subscription.expiredThrough()),
                fence);
    }

    /** Whether stored packages fix the run's bounds and schema. */
    boolean isResumed() {
        return run.packages() > 0;
    }

    boolean loads() {
        return run.type() == RunType.INIT || run.type() == RunType.FULL;
    }

    int packageRows() {
        return Objects.requireNonNullElse(request.packageRows(), settings.packageRows());
    }

    long packageBytes() {
        return Objects.requireNonNullElse(request.packageBytes(), settings.packageBytes());
    }

    /** @param columns as the source has them, before masks */
    RunStart start(Plan plan, List<Column> columns, @Nullable Long estimatedRows, Instant now) {

        RowSchema schema = subscription.schemaOf(captured.entity(), masking.applyTo(columns));
        List<String> changes = changesToTell(schema);
        boolean resumable =
                plan.resumable() && settings.spill() && !schema.key().isEmpty();
        return new RunStart(plan.warning(changes), schema, replaces(), resumable, estimatedRows, now);
    }

    /** For an attempt that never saw the source's columns, since there was nothing to read. */
    RunStart startEmpty(Plan plan, Instant now) {
        RowSchema schema = subscription.schemaOf(
                captured.entity(), subscription.columns().last().orElseGet(() -> entity.columnsOf(captured.columns())));
        return new RunStart(plan, schema, replaces(), true, null, now);
    }

    /** How the columns differ from those that the reader last got. */
    SchemaChange schemaChange(RowSchema schema) {
        List<Column> before =
                request.columns() == null ? subscription.columns().last().orElse(schema.columns()) : schema.columns();
        return SchemaChange.between(
                before, schema.columns(), subscription.columns().dropped());
    }

    List<String> changesToTell(RowSchema schema) {
        return Stream.concat(subscription.columns().unseenChanges().stream(), schemaChange(schema).sentences().stream())
                .distinct()
                .toList();
    }

    boolean replaces() {
        return captureRequest().replaces();
    }
}
