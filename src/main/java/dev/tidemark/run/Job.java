package dev.tidemark.run;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.Demand;
import dev.tidemark.capture.Feed;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.RunType;
import dev.tidemark.entity.DefinedEntity;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.subscription.InitMode;
import dev.tidemark.subscription.Settings;
import dev.tidemark.subscription.Subscription;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that one pass of a run works from, as the state database had it when the pass began. */
record Job(
        Claim claim,
        RunView run,
        RunRequest request,
        DefinedEntity entity,
        Subscription subscription,
        Settings settings,
        Feed feed,
        Masking masking,
        Capture capture,
        @Nullable Plan storedPlan,
        @Nullable String memo,
        Runnable fence) {

    Demand demand() {
        boolean init = run.type() == RunType.INIT;
        String startPointer = init ? settings.startPointerText() : null;
        return new Demand(
                run.number(),
                run.type(),
                subscription.position(),
                subscription.repeatPosition(),
                !init || startPointer != null || settings.initMode() != InitMode.WITHOUT_DATA,
                init ? settings.initFilters() : Objects.requireNonNullElse(request.filters(), List.of()),
                startPointer,
                request.untilText(),
                fence);
    }

    /** Whether stored packages fix the run's bounds and schema. */
    boolean isResumed() {
        return run.packages() > 0;
    }

    int packageRows() {
        return Objects.requireNonNullElse(request.packageRows(), settings.packageRows());
    }

    long packageBytes() {
        return Objects.requireNonNullElse(request.packageBytes(), settings.packageBytes());
    }

    /** @param columns as the source has them, before masks */
    Start start(Plan plan, List<Column> columns, @Nullable Long estimatedRows, Instant now) {
        if (feed.columns().isEmpty()) {
            masking.requirePresent(columns);
        }
        RowSchema schema = subscription.schemaOf(feed.extractor(), masking.applyTo(columns));
        List<String> changes = request.columns() != null
                ? List.of()
                : subscription
                        .deliveredColumns()
                        .map(before -> SchemaChanges.between(before, schema.columns()))
                        .orElse(List.of());
        boolean resumable =
                plan.resumable() && settings.spill() && !schema.key().isEmpty();
        return new Start(plan.warning(changes), schema, replaces(), resumable, estimatedRows, now);
    }

    /** For a pass that never saw the source's columns, since there was nothing to read. */
    Start startEmpty(Plan plan, Instant now) {
        RowSchema schema = subscription.schemaOf(
                feed.extractor(), subscription.deliveredColumns().orElseGet(() -> entity.columnsOf(feed.columns())));
        return new Start(plan, schema, replaces(), true, null, now);
    }

    private boolean replaces() {
        Demand demand = demand();
        return (run.type() == RunType.INIT || run.type() == RunType.FULL)
                && demand.withData()
                && demand.initFilters().isEmpty()
                && demand.startPointer() == null
                && request.columns() == null;
    }
}
