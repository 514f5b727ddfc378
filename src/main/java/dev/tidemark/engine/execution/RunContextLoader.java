package dev.tidemark.engine.execution;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.compare.Ledgers;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.MaskTracker;
import dev.tidemark.definition.entity.MaskedEntity;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Run;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.run.RunRepository;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.rows.Masking;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Source;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Gathers what a leased run works from, and has its capture plan it. */
@Component
public class RunContextLoader {

    private final MaskTracker masks;
    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final Captures captures;
    private final Ledgers ledgers;

    RunContextLoader(
            MaskTracker masks,
            RunRepository repository,
            Subscriptions subscriptions,
            Captures captures,
            Ledgers ledgers) {
        this.masks = masks;
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.captures = captures;
        this.ledgers = ledgers;
    }

    /** @param pinned the instant to read at, where the run and its capture allow that */
    public RunContext load(RunLease lease, @Nullable Source pinned) {
        MaskedEntity masked = masks.current(lease.subscription().entity());
        DefinedEntity entity = masked.entity();
        // In this order: whatever resets the subscription ends the run with it, so a run that is held proves it
        // current.
        Subscription subscription = subscriptions.find(lease.subscription()).orElseThrow(RunLease.Lapsed::new);
        Run run = held(lease);
        Settings settings = subscription.settings();
        RunRequest request = run.request();
        CapturedSubscription captured =
                subscriptions.captured(subscription.id(), lease.subscription(), entity, settings);
        if (pinned != null && readsPinned(captured.entity(), run.view().type())) {
            captured = captured.of(captured.entity().readFrom(pinned));
        }
        if (request.columns() != null) {
            captured = captured.selecting(request.columns());
        }
        Masking masking = masked.maskingFor(captured.columns(), filtersOf(run, settings));
        return new RunContext(
                lease,
                run.view(),
                request,
                entity,
                subscription,
                settings,
                captured.withMasks(masking.masks(), masked.lineage()),
                masking,
                ledgers.around(captures.of(captured.entity())),
                run.plan(),
                run.memo(),
                () -> held(lease));
    }

    public Planning plan(RunContext context) {
        context.subscription().requireTrusted();
        return context.isResumed()
                ? Objects.requireNonNull(context.storedPlan())
                : context.capture().plan(context.captured(), context.captureRequest(), context.memo());
    }

    /** An initial load installs what its deltas need, which an earlier instant would not see. */
    private boolean readsPinned(CapturedEntity entity, RunType type) {
        return captures.of(entity).canPin() && (type != RunType.INIT || entity.delta() instanceof Delta.None);
    }

    private static List<Filter> filtersOf(Run run, Settings settings) {
        List<Filter> own = run.view().type() == RunType.INIT
                ? settings.initFilters()
                : Objects.requireNonNullElse(run.request().filters(), List.of());
        return Stream.concat(settings.filters().stream(), own.stream()).toList();
    }

    private Run held(RunLease lease) {
        return repository
                .find(lease.subscription(), lease.number())
                .filter(found -> found.isHeldBy(lease))
                .orElseThrow(RunLease.Lapsed::new);
    }
}
