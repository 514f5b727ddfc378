package dev.tidemark.capture.trigger.postgres.install;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.postgres.LockHolders;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.position.Inspection;
import dev.tidemark.capture.trigger.postgres.position.Inspection.LogStatus;
import dev.tidemark.capture.trigger.postgres.position.PostgresGapCheck;
import dev.tidemark.capture.trigger.postgres.position.PostgresTableState;
import dev.tidemark.capture.trigger.postgres.retention.LogPruner;
import dev.tidemark.capture.trigger.postgres.retention.PostgresHolds;
import dev.tidemark.capture.trigger.postgres.schema.CaptureDdl;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.capture.trigger.postgres.schema.PublicationGuard;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.jdbc.JdbcSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Puts triggers and logs into a source, without keeping an application waiting. */
public final class PostgresTriggerInstaller {

    /** A trigger that a delta can do without gets this share of the lock timeout, since every delta tries again. */
    private static final int SHARE_OF_OPTIONAL_WAIT = 10;

    private static final String STRAY_TRIGGERS = """
            SELECT FROM pg_trigger WHERE oid = ANY ({callers}) AND tgrelid <> ALL ({members})""";

    private enum Need {
        NOTHING,
        MAKING,
        DROPPING_FIRST
    }

    private final Connection connection;
    private final CapturedSubscription subscription;
    private final TriggerSettings settings;
    private final Runnable fence;
    private final boolean manual;

    public PostgresTriggerInstaller(
            Connection connection, CapturedSubscription subscription, TriggerSettings settings, Runnable fence) {

        this.connection = connection;
        this.subscription = subscription;
        this.settings = settings;
        this.fence = fence;
        this.manual = subscription.source().settings().install() == ConnectionSettings.Install.MANUAL;
    }

    /** Installs or repairs one log, and registers the hold in the same transaction, so that no removal comes between. */
    public Optional<Planning.Waiting> subscribe(PostgresChangeLog log, UUID load) throws SQLException {
        return attempt(log, locked -> {
            Need need = need(log);
            Optional<Planning.Waiting> waiting =
                    need == Need.NOTHING ? Optional.empty() : install(log, need, settings.lockTimeout());
            if (waiting.isEmpty()) {
                new LogPruner(locked, log.name()).startAfreshIfUnsound();
                PostgresHolds.register(locked, subscription, log.name(), load, settings);
            }
            return waiting;
        });
    }

    /** Gives new partitions and children their triggers. Only a missing row trigger is worth waiting for. */
    public Optional<Planning.Waiting> cover(LogStatus status) throws SQLException {
        PostgresChangeLog log = status.state().log();
        if (!status.state().lackingRowTrigger().isEmpty()) {
            return attempt(log, locked -> install(log, Need.MAKING, settings.lockTimeout()));
        }
        if (!manual && status.owned()) {
            Duration brief =
                    settings.lockTimeout().dividedBy(SHARE_OF_OPTIONAL_WAIT).plusMillis(1);
            attempt(log, locked -> install(log, Need.MAKING, brief));
        }
        return Optional.empty();
    }

    private Optional<Planning.Waiting> attempt(PostgresChangeLog log, JdbcSource.Work<Optional<Planning.Waiting>> work)
            throws SQLException {
        try {
            return CaptureDdl.locked(connection, locked -> {
                fence.run();
                return work.run(locked);
            });
        } catch (SQLException e) {
            if (!Statements.isLockTimeout(e)) {
                throw e;
            }
            return Optional.of(
                    waitingFor(LockHolders.writing(connection, log.table()).present(), log));
        }
    }

    private Need need(PostgresChangeLog log) throws SQLException {
        if (!Statements.exists(connection, log.tablesExist())) {
            return Need.MAKING;
        }
        LogStatus status = Inspection.of(connection, subscription, List.of(log), List.of())
                .statuses()
                .get(0);
        PostgresGapCheck.requireKnownFormat(status);
        PostgresTableState state = status.state();
        boolean mayAlter = !manual && status.owned();
        if (!status.intact() || (mayAlter && Statements.exists(connection, log.fill(STRAY_TRIGGERS)))) {
            return Need.DROPPING_FIRST;
        }
        // A new partition can do without a TRUNCATE trigger until its DBA comes by, but the table itself cannot.
        PostgresTableState.Member table = state.members().get(state.oid());
        boolean willDo = state.lackingRowTrigger().isEmpty() && table != null && table.truncateTrigger() != null;
        return (mayAlter ? state.isCovered() : willDo) ? Need.NOTHING : Need.MAKING;
    }

    private Optional<Planning.Waiting> install(PostgresChangeLog log, Need need, Duration lockTimeout)
            throws SQLException {
        PublicationGuard.requireHarmless(connection, log, settings);
        if (manual) {
            return Optional.of(new Planning.Waiting(
                    "Waiting for " + TriggerProblems.dbaMustInstall(subscription.entity(), log.table()) + ".", null));
        }
        Optional<String> blockers = LockHolders.writing(connection, log.table()).lasting(lockTimeout);
        if (blockers.isEmpty() && need == Need.DROPPING_FIRST) {
            blockers =
                    LockHolders.using(connection, log.name().triggeredTables()).lasting(lockTimeout);
        }
        if (blockers.isEmpty()) {
            Statements.execute(connection, CaptureDdl.install(log, false, settings.truncateLimit(), lockTimeout));
        }
        return blockers.map(who -> waitingFor(who, log));
    }

    private static Planning.Waiting waitingFor(String who, PostgresChangeLog log) {
        return new Planning.Waiting(
                "Waiting to install the triggers on " + log.table() + ", which is locked by " + who + ".", null);
    }
}
