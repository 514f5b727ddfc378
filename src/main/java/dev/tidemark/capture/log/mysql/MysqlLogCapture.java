package dev.tidemark.capture.log.mysql;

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
import dev.tidemark.capture.log.LogReaders;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Versions;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Horizon;
import dev.tidemark.store.journal.JournalHold;
import dev.tidemark.store.journal.JournalHolds;
import dev.tidemark.store.journal.JournalName;
import dev.tidemark.store.journal.Journals;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** LOG on MySQL and MariaDB. It keeps nothing in the source. */
@Component
class MysqlLogCapture implements CaptureProvider {
    /** It holds for every table, since a foreign key can come at any time and any session can change how it logs. */
    private static final String BLIND_SPOT =
            "The binary log does not show the rows that a cascading foreign key changes,"
                    + " that a session writes with sql_log_bin off, or that a trigger writes for a statement that is logged as text.";

    private final Journals journals;
    private final JournalHolds holds;
    private final Chunks chunks;
    private final LogReaders readers;

    MysqlLogCapture(Journals journals, JournalHolds holds, Chunks chunks, LogReaders readers) {
        this.journals = journals;
        this.holds = holds;
        this.chunks = chunks;
        this.readers = readers;
    }

    @Override
    public boolean serves(Source source, Delta delta) {
        return delta instanceof Delta.Log && source instanceof MysqlSource;
    }

    @Override
    public Checked check(CapturedEntity entity, Relation relation) {
        MysqlSource source = (MysqlSource) entity.source();
        source.callAsGranted(connection -> {
            new BinlogRequirements(connection)
                    .require(List.of(LoggedTable.of(connection, entity).schema()));
            return true;
        });
        source.binlog();
        Delta.OnTables delta = Delta.OnTables.of(entity);
        if (!Objects.requireNonNullElse(delta.tables(), List.of()).isEmpty()) {
            throw ProblemCode.INVALID_DEFINITION.because("A table's own changes need no delta.tables. Leave it out.");
        }
        return new Checked(delta.withTables(null), List.of(), List.of(BLIND_SPOT));
    }

    @Override
    public List<Privilege> authorization(CapturedEntity entity) {
        return ((MysqlSource) entity.source())
                .callAsGranted(connection -> new BinlogRequirements(connection).privileges());
    }

    @Override
    public void admit(CapturedSubscription subscription) {
        if (subscription.versions() == Versions.ALL) {
            ((MysqlSource) subscription.source())
                    .callAsGranted(connection -> VersionSpec.of(
                            connection,
                            subscription,
                            LoggedTable.of(connection, subscription.entity()),
                            UUID.randomUUID(),
                            0));
        }
    }

    @Override
    public boolean canPin() {
        return true;
    }

    @Override
    public Set<RunType> extraRunTypes() {
        return Set.of(RunType.REPEAT);
    }

    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        BinlogPlanner planner = new BinlogPlanner(new BinlogContext(subscription, request, journals, holds, chunks));
        return switch (request.type()) {
            case INIT -> planner.initialLoad(readers, memo);
            case DELTA -> planner.delta(memo);
            case REPEAT -> planner.repeat();
            case FULL, RECONCILE -> {
                // After a switch to FULL_EACH_RUN, no load comes to replace the hold.
                if (request.position() == null && holds.find(subscription.id()).isPresent()) {
                    request.fence().run();
                    release(subscription);
                }
                yield Plan.of(null, "{}");
            }
        };
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        return new BinlogRun(new BinlogContext(subscription, request, journals, holds, chunks), writer).read(plan);
    }

    /** A commit is announced when it is in the log, but the run that it starts may have been planned just before. */
    @Override
    public boolean hasChanges(CapturedSubscription subscription, Position position) {
        BinlogPosition from = BinlogPosition.of(position);
        return from.reload() != null
                || chunks.withoutChanges(Map.of(subscription.id(), Horizon.before(from.judged())))
                        .isEmpty();
    }

    @Override
    public Footprint maintain(CapturedSubscription subscription, @Nullable Positions positions) {
        if (positions == null) {
            return Footprint.NONE;
        }
        BinlogPosition current = BinlogPosition.of(positions.current());
        JournalHold hold = holds.require(subscription.id(), current.load());
        BinlogPosition kept = BinlogPosition.of(positions.keepFrom());
        if (kept.load().equals(current.load())) {
            holds.keepFrom(hold, Horizon.before(kept.judged()));
        }
        Chunks.Span unread = chunks.between(hold.feeds().get(0), Horizon.before(current.seen()), Horizon.ALL);
        return new Footprint(unread.entries(), unread.storedBytes());
    }

    @Override
    public void release(CapturedSubscription subscription) {
        holds.release(BinlogContext.journalOf(subscription.entity()).value(), subscription.id());
    }

    @Override
    public void sweep(Source source, List<String> predecessors) {
        if (source instanceof MysqlSource) {
            holds.removeIfUnheld(new JournalName(journals.installation(), source.name()).value());
        }
    }
}
