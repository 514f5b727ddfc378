package dev.tidemark.capture.trigger.postgres.install;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.postgres.LockHolders;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.retention.PostgresHolds;
import dev.tidemark.capture.trigger.postgres.schema.CaptureDdl;
import dev.tidemark.capture.trigger.postgres.schema.PostgresLogName;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Source;
import dev.tidemark.source.jdbc.JdbcSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/**
 * Takes out of a source what nobody holds, without keeping an application waiting. Each method answers with who is in
 * the way, or with nothing once it is done.
 */
public final class TriggerRemover {

    private static final int ATTEMPTS = 3;

    private static final String STAYS = """
            SELECT FROM tidemark_capture.hold WHERE log = '{name}'
            UNION ALL SELECT FROM tidemark_capture.change_log WHERE name = '{name}' AND manual
            UNION ALL SELECT FROM pg_class WHERE oid = to_regclass('{log}') AND NOT pg_has_role(relowner, 'USAGE')""";

    private final Connection connection;
    private final Duration lockTimeout;
    private final boolean manual;

    public TriggerRemover(Connection connection, Source source, TriggerSettings settings) {
        this.connection = connection;
        this.lockTimeout = settings.lockTimeout();
        this.manual = source.settings().install() == ConnectionSettings.Install.MANUAL;
    }

    /** Gives up a hold, and with the last one the log. Until that can be done the hold stays, as lost. */
    public Optional<String> unsubscribe(CapturedSubscription subscription, PostgresHolds.HeldLog held)
            throws SQLException {
        Statements.transaction(connection, writing -> PostgresHolds.giveUp(writing, subscription, held));
        return patiently(locked -> {
            PostgresHolds.delete(locked, subscription, held);
            Optional<String> blockers = drop(held.log());
            if (blockers.isPresent()) {
                locked.rollback();
            }
            return blockers;
        });
    }

    public Optional<String> removeUnheld(PostgresLogName log) throws SQLException {
        return manual ? Optional.empty() : patiently(locked -> drop(log));
    }

    public Optional<String> removeRegistryIfEmpty() throws SQLException {
        return manual
                ? Optional.empty()
                : patiently(locked -> {
                    Statements.execute(locked, CaptureDdl.removeRegistry());
                    return Optional.empty();
                });
    }

    /** What a DBA or another role has installed is theirs to drop. */
    private Optional<String> drop(PostgresLogName log) throws SQLException {
        if (manual || Statements.exists(connection, log.fill(STAYS))) {
            return Optional.empty();
        }
        Optional<String> blockers =
                LockHolders.using(connection, log.triggeredTables()).lasting(lockTimeout);
        if (blockers.isEmpty()) {
            Statements.execute(connection, CaptureDdl.remove(log, lockTimeout));
        }
        return blockers;
    }

    private Optional<String> patiently(JdbcSource.Work<Optional<String>> work) throws SQLException {
        Optional<String> blockers = Optional.empty();
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try {
                blockers = CaptureDdl.locked(connection, work);
            } catch (SQLException e) {
                if (!Statements.isLockTimeout(e)) {
                    throw e;
                }
                blockers = Optional.of("other transactions");
            }
            if (blockers.isEmpty()) {
                break;
            }
        }
        return blockers;
    }
}
