package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CaptureProvider;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.FullScan;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import dev.tidemark.source.jdbc.JdbcSource;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.source.mysql.MysqlSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** TRIGGER on MySQL and MariaDB. A run's bounds are two positions, which its request and its plan hold already. */
@Component
class MysqlTriggerCapture implements CaptureProvider {
    private static final String NO_BOUNDS = "{}";

    private final TriggerSettings settings;

    MysqlTriggerCapture(TriggerSettings settings) {
        this.settings = settings;
    }

    @Override
    public boolean serves(Source source, Delta delta) {
        return delta instanceof Delta.Trigger && source instanceof MysqlSource;
    }

    @Override
    public Checked check(CapturedEntity entity, Relation relation) {
        return MysqlTriggerCheck.check(source(entity), entity, relation);
    }

    @Override
    public Set<RunType> extraRunTypes() {
        return Set.of(RunType.REPEAT);
    }

    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        return source(subscription.entity()).callAsGranted(connection -> switch (request.type()) {
            case INIT -> initialLoad(connection, subscription, request);
            case DELTA -> delta(connection, subscription, MysqlTriggerPosition.of(request.position()));
            case REPEAT -> repeat(connection, subscription, request);
            case FULL, RECONCILE -> full(connection, subscription, request);
        });
    }

    @Override
    public boolean hasChanges(CapturedSubscription subscription, Position position) {
        return source(subscription.entity()).call(MysqlTriggerPosition.of(position)::hasChanges);
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        boolean repeat = request.type() == RunType.REPEAT && request.repeatPosition() != null;
        if (!repeat && request.type() != RunType.DELTA) {
            FullScan.read(subscription, request, writer);
            return plan;
        }
        MysqlTriggerPosition from = MysqlTriggerPosition.of(repeat ? request.repeatPosition() : request.position());
        MysqlTriggerPosition to = MysqlTriggerPosition.of(repeat ? request.position() : plan.next());
        try (MysqlSnapshot snapshot =
                source(subscription.entity()).snapshot(subscription.entity().origin(), writer.cancellation())) {
            List<MysqlDeltaQuery.Changes> changes = snapshot.call(connection -> {
                List<MysqlChangeLog> logs = to.verify(connection, subscription);
                if (!from.isKept(connection, subscription)) {
                    throw repeat ? TriggerProblems.repeatExpired() : TriggerProblems.prunedBeyondPosition();
                }
                return changes(connection, logs, from, to);
            });
            new MysqlDeltaQuery(snapshot, subscription, changes).read(writer);
        }
        return plan;
    }

    @Override
    public Footprint maintain(CapturedSubscription subscription, @Nullable Positions positions) {
        return source(subscription.entity())
                .call(connection -> new MysqlLogMaintenance(connection, subscription, settings).maintain(positions));
    }

    @Override
    public void release(CapturedSubscription subscription) {
        removing(source(subscription.entity()), connection -> {
            new MysqlTriggerInstaller(connection, subscription, settings).unsubscribe(() -> {});
            return true;
        });
    }

    @Override
    public void sweep(Source source, List<String> predecessors) {
        if (source instanceof MysqlSource mysql) {
            removing(mysql, connection -> {
                new MysqlLogSweep(connection, source, settings).sweep(predecessors);
                return true;
            });
        }
    }

    @Override
    public List<Privilege> authorization(CapturedEntity entity) {
        boolean installing = entity.source().settings().install() == ConnectionSettings.Install.AUTO;
        return source(entity).callAsGranted(connection -> {
            List<MysqlChangeLog> logs = MysqlChangeLog.of(connection, WatchedTables.of(entity));
            List<Privilege> privileges = new ArrayList<>(new MysqlTriggerPrivileges(connection).of(logs, installing));
            privileges.addAll(new MysqlBlindSpots(connection, entity).privileges());
            return privileges;
        });
    }

    @Override
    public String script(CapturedEntity entity, boolean remove) {
        return source(entity).call(connection -> {
            MysqlDbaScript script =
                    new MysqlDbaScript(connection, MysqlChangeLog.of(connection, WatchedTables.of(entity)));
            return remove ? script.remove(entity) : script.install(entity);
        });
    }

    /** Those in the URL's database. */
    @Override
    public List<Registration> registrations(Source source) {
        return source instanceof MysqlSource mysql
                ? mysql.call(connection ->
                        new MysqlHolds(connection, new MysqlCatalog(connection).database()).registrations())
                : List.of();
    }

    private Planning initialLoad(Connection connection, CapturedSubscription subscription, CaptureRequest request)
            throws SQLException {
        try {
            Position first = new MysqlTriggerInstaller(connection, subscription, settings)
                    .subscribe(request.fence())
                    .stored();
            return Plan.of(first, NO_BOUNDS).selecting(null, first.pointer());
        } catch (MysqlDdl.Blocked blocked) {
            return new Planning.Waiting("Waiting for " + blocked.obstacle() + ".", null);
        }
    }

    /** A subscription that has turned to FULL_EACH_RUN has no position, and no more use for its triggers. */
    private Plan full(Connection connection, CapturedSubscription subscription, CaptureRequest request)
            throws SQLException {
        Plan plan = Plan.of(null, NO_BOUNDS);
        MysqlTriggerInstaller installer = new MysqlTriggerInstaller(connection, subscription, settings);
        try {
            if (request.position() == null && installer.isSubscribed()) {
                installer.unsubscribe(request.fence());
            }
            return plan;
        } catch (MysqlDdl.Blocked blocked) {
            return plan.warning(List.of(
                    "The triggers stay until the next run: removing them waits for " + blocked.obstacle() + "."));
        }
    }

    private static Plan delta(Connection connection, CapturedSubscription subscription, MysqlTriggerPosition from)
            throws SQLException {
        MysqlTriggerPosition.Advance advance = from.advance(connection, subscription);
        Position to = advance.position().stored();
        String before = from.stored().pointer();
        Plan plan = Plan.of(to, NO_BOUNDS)
                .selecting(before, to.pointer())
                .emptyIf(!advance.position().differsFrom(from))
                .warning(advance.warnings());
        return advance.doubtful() ? plan.compared() : plan;
    }

    private static Plan repeat(Connection connection, CapturedSubscription subscription, CaptureRequest request)
            throws SQLException {
        MysqlTriggerPosition to = MysqlTriggerPosition.of(request.position());
        to.verify(connection, subscription);
        Position from = request.repeatPosition();
        if (from != null && !MysqlTriggerPosition.of(from).isKept(connection, subscription)) {
            throw TriggerProblems.repeatExpired();
        }
        return Plan.of(null, NO_BOUNDS)
                .selecting(from == null ? null : from.pointer(), to.stored().pointer());
    }

    private static List<MysqlDeltaQuery.Changes> changes(
            Connection connection, List<MysqlChangeLog> logs, MysqlTriggerPosition from, MysqlTriggerPosition to)
            throws SQLException {
        List<MysqlDeltaQuery.Changes> changes = new ArrayList<>();
        for (int i = 0; i < logs.size(); i++) {
            MysqlChangeLog log = logs.get(i);
            String rows = new LogRows(connection, log.name())
                    .between(from.logs().get(i).batch(), to.logs().get(i).batch());
            if (!MysqlSql.strings(connection, "SELECT 1 FROM " + rows + " l WHERE missed LIMIT 1")
                    .isEmpty()) {
                throw TriggerProblems.gap(
                        log.table().origin().name() + " was written while one of " + log.columns() + " was missing.");
            }
            changes.add(new MysqlDeltaQuery.Changes(log, rows));
        }
        return changes;
    }

    /** What is blocked now is tried again. */
    private static void removing(MysqlSource source, JdbcSource.Work<Boolean> work) {
        source.call(connection -> {
            try {
                return work.run(connection);
            } catch (MysqlDdl.Blocked blocked) {
                throw ProblemCode.SOURCE_UNAVAILABLE.because(
                        "Removing the triggers waits for " + blocked.obstacle() + ".");
            }
        });
    }

    private static MysqlSource source(CapturedEntity entity) {
        return (MysqlSource) entity.source();
    }
}
