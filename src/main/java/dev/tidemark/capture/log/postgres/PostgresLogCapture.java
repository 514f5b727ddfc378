package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CaptureProvider;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.basetable.BaseTableCheck;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.log.LogReaders;
import dev.tidemark.capture.log.postgres.server.LogRequirements;
import dev.tidemark.capture.log.postgres.server.PublicationDdl;
import dev.tidemark.capture.log.postgres.server.PublicationState;
import dev.tidemark.capture.log.postgres.server.PublishedTable;
import dev.tidemark.capture.log.postgres.server.ReplicationSlot;
import dev.tidemark.capture.postgres.PostgresViewTracer;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TablePrivileges;
import dev.tidemark.capture.postgres.WatchedTableCheck;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.rows.Versions;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Horizon;
import dev.tidemark.store.journal.JournalHold;
import dev.tidemark.store.journal.JournalHolds;
import dev.tidemark.store.journal.JournalName;
import dev.tidemark.store.journal.Journals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** LOG on PostgreSQL. */
@Component
class PostgresLogCapture implements CaptureProvider {
    private static final String VIEW_BLIND_SPOT =
            "The log is followed only for the tables in delta.tables, joined as it says: not for another table, the clock, or what a function reads.";

    private static final String INSTALL = """
        -- Publishes the tables of the entity %s for Tidemark, and sets their replica identity to FULL.
        -- Run it as a superuser. Before PostgreSQL 18, or once its event triggers are there, the owner of the tables
        -- and the publication will do. Each table is one transaction, which gives up rather than keep others waiting.
        -- Running it again is safe: it repairs what is broken, and covers new partitions.
        """;

    private static final String LEFT_BEHIND = """
        SELECT FROM pg_replication_slots WHERE slot_name = ? UNION ALL SELECT FROM pg_publication WHERE pubname = ?""";

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Journals journals;
    private final JournalHolds holds;
    private final Chunks chunks;
    private final LogReaders readers;
    private final TriggerSettings settings;

    PostgresLogCapture(
            Journals journals, JournalHolds holds, Chunks chunks, LogReaders readers, TriggerSettings settings) {
        this.journals = journals;
        this.holds = holds;
        this.chunks = chunks;
        this.readers = readers;
        this.settings = settings;
    }

    @Override
    public boolean serves(Source source, Delta delta) {
        return delta instanceof Delta.Log && source instanceof PostgresSource;
    }

    @Override
    public Checked check(CapturedEntity draft, Relation relation) {
        PostgresSource source = (PostgresSource) draft.source();
        PublicationDdl publication = publication(draft);
        source.call(connection -> {
            LogRequirements.requireServer(connection, source, publication.name());
            return true;
        });
        CapturedEntity entity = draft.with(new BaseTableCheck(draft, typed -> WatchedTableCheck.find(source, typed))
                .resolve(relation, () -> PostgresViewTracer.of(source, draft.origin(), draft.key())));
        WatchedTables watched = WatchedTables.of(entity);
        List<String> warnings = new ArrayList<>();
        boolean readable = source.call(connection -> {
            for (PublishedTable table : PublicationState.of(connection, publication, watched.tables(), List.of())
                    .tables()) {
                table.requireFit(watched.loggedColumns(table.name()), false);
            }
            warnings.addAll(WatchedTableCheck.missingIndexes(connection, watched));
            LogRequirements.lacking(connection, entity, publication).ifPresent(warnings::add);
            return TablePrivileges.of(connection, watched, false).stream().allMatch(Privilege::held);
        });
        WatchedTableCheck.tryDelta(entity, readable);
        return new Checked(entity.delta(), warnings, watched.plain() ? List.of() : List.of(VIEW_BLIND_SPOT));
    }

    @Override
    public void checkMasks(CapturedEntity entity, Relation relation, Set<String> masked) {
        FeedSpecs.requireUnmaskedJoins(entity, relation, masked);
    }

    @Override
    public List<Privilege> authorization(CapturedEntity entity) {
        return ((PostgresSource) entity.source())
                .call(connection -> LogRequirements.privileges(connection, entity, publication(entity)));
    }

    @Override
    public String script(CapturedEntity entity, boolean remove) {
        PublicationDdl publication = publication(entity);
        return remove
                ? removal(entity.source(), publication.name()).script(entity)
                : INSTALL.formatted(entity.name())
                        + Statements.join(
                                WatchedTables.of(entity).tables(),
                                "",
                                table -> publication.transaction(publication.publish(
                                        table, null, entity.source().settings())));
    }

    @Override
    public void admit(CapturedSubscription subscription) {
        if (subscription.versions() == Versions.ALL || !subscription.masks().isEmpty()) {
            new LogInstaller(context(subscription), () -> {}).wanted(UUID.randomUUID());
        }
    }

    @Override
    public boolean canPin() {
        return true;
    }

    @Override
    public Set<Long> unchanged(Source pinned, Map<Long, Position> stored) {
        Map<Long, PostgresLogPosition> positions = new HashMap<>();
        stored.forEach((id, position) -> positions.put(id, PostgresLogPosition.of(position)));
        List<String> tables = positions.values().stream()
                .flatMap(position -> position.source().tables().stream())
                .map(PublishedTable::name)
                .distinct()
                .toList();
        List<Long> views = positions.values().stream()
                .flatMap(position -> position.source().views().keySet().stream())
                .toList();
        PublicationDdl publication = new PublicationDdl(
                new JournalName(journals.installation(), pinned.name()).value(), settings.lockTimeout());
        PublicationState now = ((PostgresSource) pinned)
                .callPinned(connection -> PublicationState.of(connection, publication, tables, views));
        Set<PublishedTable> present = Set.copyOf(now.tables());
        Map<Long, Horizon> horizons = new HashMap<>();
        positions.forEach((id, position) -> {
            PublicationState before = position.source();
            if (now.continues(before)
                    && present.containsAll(before.tables())
                    && now.views().entrySet().containsAll(before.views().entrySet())) {
                horizons.put(id, position.horizon());
            }
        });
        boolean caughtUp = !horizons.isEmpty()
                && journals.find(publication.name()).isPresent()
                && journals.awaitPosition(publication.name(), now.logEnd(), PATIENCE);
        return caughtUp ? chunks.withoutChanges(horizons) : Set.of();
    }

    @Override
    public Set<RunType> extraRunTypes() {
        return Set.of(RunType.REPEAT);
    }

    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        PostgresLogPlanner planner = new PostgresLogPlanner(context(subscription), request);
        return switch (request.type()) {
            case INIT -> planner.initialLoad(readers, memo);
            case DELTA -> planner.delta(memo);
            case REPEAT -> planner.repeat();
            case FULL, RECONCILE -> {
                // Without a position no hold is of use, and after a switch to FULL_EACH_RUN no load comes to replace
                // it.
                if (request.position() == null && holds.find(subscription.id()).isPresent()) {
                    request.fence().run();
                    release(subscription);
                }
                yield Plan.of(null, "{}");
            }
        };
    }

    /** A commit is announced when it is in the log, which may be before the snapshot of the run that it starts sees it. */
    @Override
    public boolean hasChanges(CapturedSubscription subscription, Position position) {
        PostgresLogPosition from = PostgresLogPosition.of(position);
        return from.reload() != null
                || chunks.withoutChanges(Map.of(subscription.id(), from.horizon()))
                        .isEmpty();
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        return new PostgresLogRun(context(subscription), writer).read(request, plan);
    }

    @Override
    public Footprint maintain(CapturedSubscription subscription, @Nullable Positions positions) {
        Footprint footprint = positions == null ? Footprint.NONE : prune(subscription, positions);
        dropFeedsOfMaskedJoins(subscription);
        return footprint;
    }

    /** A definition cannot mask a join column, but a view can be replaced so that a masked column becomes one. */
    private void dropFeedsOfMaskedJoins(CapturedSubscription subscription) {
        CapturedEntity entity = subscription.entity();
        if (!subscription.masks().isEmpty() && !WatchedTables.of(entity).plain()) {
            FeedSpecs.maskedJoin(
                            entity,
                            entity.source().describe(entity.origin()),
                            subscription.masks().keySet())
                    .ifPresent(cause -> holds.lose(subscription.id(), cause));
        }
    }

    private Footprint prune(CapturedSubscription subscription, Positions positions) {
        PostgresLogPosition current = PostgresLogPosition.of(positions.current());
        JournalHold hold = holds.require(subscription.id(), current.load());
        holds.keepFrom(hold, PostgresLogPosition.of(positions.keepFrom()).horizon());
        List<Chunks.Span> unread = hold.feeds().stream()
                .map(feed -> chunks.between(feed, current.horizon(), Horizon.ALL))
                .toList();
        return new Footprint(
                unread.stream().mapToLong(Chunks.Span::entries).sum(),
                unread.stream().mapToLong(Chunks.Span::storedBytes).sum());
    }

    @Override
    public void release(CapturedSubscription subscription) {
        String name = publication(subscription.entity()).name();
        holds.release(name, subscription.id());
        removal(subscription.source(), name).removeUnheld();
    }

    @Override
    public void sweep(Source source, List<String> predecessors) {
        if (!(source instanceof PostgresSource postgres)) {
            return;
        }
        String name = new JournalName(journals.installation(), source.name()).value();
        holds.removeIfUnheld(name);
        if (postgres.call(connection ->
                !Statements.isStandby(connection) && Statements.exists(connection, LEFT_BEHIND, name, name))) {
            removal(source, name).removeUnheld();
        }
        for (String predecessor : predecessors) {
            postgres.call(connection -> {
                for (ReplicationSlot slot : ReplicationSlot.abandoned(
                        connection, JournalName.prefix(predecessor), settings.releaseAfter())) {
                    removal(source, slot.name()).removeAbandoned(connection);
                }
                return true;
            });
        }
    }

    private LogContext context(CapturedSubscription subscription) {
        return new LogContext(subscription, journals, holds, chunks, settings.lockTimeout());
    }

    private PublicationDdl publication(CapturedEntity entity) {
        return new PublicationDdl(LogContext.journalOf(entity).value(), settings.lockTimeout());
    }

    private LogRemoval removal(Source source, String name) {
        return new LogRemoval(
                (PostgresSource) source, new PublicationDdl(name, settings.lockTimeout()), journals, holds);
    }
}
