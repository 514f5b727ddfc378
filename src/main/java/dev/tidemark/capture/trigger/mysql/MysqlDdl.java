package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Source;
import dev.tidemark.source.jdbc.JdbcSource;
import dev.tidemark.source.mysql.MysqlSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs DDL without keeping an application waiting, and removes the logs that nobody holds any more. */
final class MysqlDdl {

    private static final String LOCK = "'tidemark_install'";

    /** A wait for a lock timed out, was chosen to end a deadlock, or was cancelled. */
    private static final Set<Integer> BLOCKED = Set.of(1205, 1213, 1317);

    /** Under a binary log, making or dropping a trigger takes SUPER. */
    private static final int NEEDS_SUPER = 1419;

    private final Connection connection;
    private final TriggerSettings settings;
    private final boolean manual;

    /** Something is in the way for now. */
    static final class Blocked extends SQLException {
        private static final long serialVersionUID = 1L;

        private final String obstacle;

        Blocked(String obstacle) {
            this.obstacle = obstacle;
        }

        String obstacle() {
            return obstacle;
        }
    }

    MysqlDdl(Connection connection, Source source, TriggerSettings settings) {
        this.connection = connection;
        this.settings = settings;
        this.manual = source.settings().install() == ConnectionSettings.Install.MANUAL;
    }

    /** Whether all DDL is left to a DBA. */
    boolean isManual() {
        return manual;
    }

    /** DDL commits by itself, so a named lock keeps one subscriber from removing what another has just found. */
    <T> T locked(JdbcSource.Work<T> work) throws SQLException {
        if (!MysqlSql.strings(connection, "SELECT GET_LOCK(" + LOCK + ", 5)").contains("1")) {
            throw new Blocked("another subscription that is installing or removing its triggers");
        }
        try {
            return work.run(connection);
        } finally {
            MysqlSql.execute(connection, "DO RELEASE_LOCK(" + LOCK + ")");
        }
    }

    /**
     * Under {@link #locked}: gives up holds, and with the last one on a log removes the log and its triggers.
     *
     * @param owner a condition for the holds of a subscription or an installation
     */
    void release(MysqlHolds holds, String owner, List<MysqlLogName> kept) throws SQLException {
        if (!holds.exist()) {
            return;
        }
        List<MysqlLogName> held =
                holds.where(owner).stream().map(MysqlHolds.Hold::log).toList();
        for (MysqlLogName log : new LinkedHashSet<>(held)) {
            if (kept.contains(log)) {
                continue;
            }
            if (!manual && holds.on(log).size() == Collections.frequency(held, log)) {
                for (String statement : log.removal()) {
                    run(statement, "the table of " + log.tableName());
                }
            }
            holds.delete(owner, log.name());
        }
        if (kept.isEmpty()) {
            holds.delete(owner, MysqlHeartbeats.LOG);
            if (!manual && holds.areNone()) {
                run("DROP TABLE IF EXISTS " + holds.table(), holds.table());
            }
        }
    }

    /** Writers queue behind DDL that waits. The server's shortest timeout is a second, so the wait is cancelled. */
    void run(String sql, String table) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            Cancellation timeout = new Cancellation();
            Runnable withdraw = timeout.onCancel(() -> cancel(statement));
            if (!sql.startsWith("CREATE TABLE")) {
                CompletableFuture.delayedExecutor(settings.lockTimeout().toMillis(), TimeUnit.MILLISECONDS)
                        .execute(timeout::cancel);
            }
            try {
                statement.execute(sql);
            } finally {
                withdraw.run();
            }
        } catch (SQLException e) {
            if (BLOCKED.contains(e.getErrorCode())) {
                throw new Blocked("the open transactions that use " + table + " to end");
            }
            if (e.getErrorCode() == NEEDS_SUPER) {
                throw ProblemCode.MISSING_PRIVILEGE.because("With the binary log on, the triggers on " + table
                        + " need the SUPER privilege; " + MysqlTriggerPrivileges.WITHOUT_SUPER + ".");
            }
            throw e;
        }
    }

    private static void cancel(Statement statement) {
        try {
            statement.cancel();
        } catch (SQLException e) {
            // The session's lock_wait_timeout ends the wait then.
        }
    }
}
