package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.source.mysql.MysqlSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Makes and removes logs, triggers and holds. With {@code install=MANUAL} it runs no DDL. */
final class MysqlTriggerInstaller {
    private static final String TURN = "'tidemark_install'";

    /** A wait for a lock timed out, was chosen to end a deadlock, or was cancelled. */
    private static final Set<Integer> BLOCKED = Set.of(1205, 1213, 1317);

    private final Connection connection;
    private final CapturedSubscription subscription;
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

    MysqlTriggerInstaller(Connection connection, CapturedSubscription subscription, TriggerSettings settings) {
        this.connection = connection;
        this.subscription = subscription;
        this.settings = settings;
        this.manual = subscription.source().settings().install() == ConnectionSettings.Install.MANUAL;
    }

    /** The databases that hold a subscription's logs. */
    static List<String> schemas(CapturedSubscription subscription) {
        return WatchedTables.of(subscription.entity()).tables().stream()
                .map(MysqlCatalog::schemaOf)
                .distinct()
                .toList();
    }

    /** Gives the first position. Creating a trigger waits for the table's transactions, so none is unlogged then. */
    MysqlTriggerPosition subscribe(Runnable fence) throws SQLException {
        return inTurn(turn -> {
            fence.run();
            List<MysqlChangeLog> logs = MysqlChangeLog.of(connection, WatchedTables.of(subscription.entity()));
            // A hold of an earlier load may be on a log that a changed key type has made useless.
            leaveAllBut(logs.stream().map(MysqlChangeLog::name).toList());
            UUID load = UUID.randomUUID();
            List<MysqlTriggerPosition.Place> places = new ArrayList<>();
            for (MysqlChangeLog log : logs) {
                places.add(subscribe(log, load));
            }
            return new MysqlTriggerPosition(
                    load.toString(), new MysqlBlindSpots(connection, subscription.entity()).viewDigest(), places);
        });
    }

    boolean isSubscribed() throws SQLException {
        for (String schema : schemas(subscription)) {
            if (!new MysqlHolds(connection, schema).of(subscription).isEmpty()) {
                return true;
            }
        }
        return false;
    }

    void unsubscribe(Runnable fence) throws SQLException {
        inTurn(turn -> {
            fence.run();
            leaveAllBut(List.of());
            for (String schema : schemas(subscription)) {
                MysqlHolds holds = new MysqlHolds(connection, schema);
                if (!manual && holds.exist() && holds.areNone()) {
                    ddl("DROP TABLE IF EXISTS " + holds.table(), holds.table());
                }
            }
            return true;
        });
    }

    /** The hold comes before the log and its triggers, so that dropping the subscription finds all that was made. */
    private MysqlTriggerPosition.Place subscribe(MysqlChangeLog log, UUID load) throws SQLException {
        MysqlLogName name = log.name();
        String table = log.table().origin().name();
        MysqlHolds holds = new MysqlHolds(connection, name.schema());
        LogRows rows = new LogRows(connection, name);
        if (!holds.exist()) {
            ddl(holds.createTable(), table);
        }
        holds.register(subscription, name, load, 0, settings.logLimit());
        if (!rows.exists()) {
            ddl(log.createTable(), table);
        }
        rows.addHeader();
        for (String event : MysqlLogName.EVENTS) {
            if (rows.trigger(log.table(), event).isEmpty()) {
                if (!manual) {
                    // A table that was renamed away has taken the trigger's name along.
                    ddl("DROP TRIGGER IF EXISTS " + name.trigger(event), table);
                }
                ddl(log.createTrigger(event), table);
            }
        }
        long batch = rows.number();
        holds.register(subscription, name, load, batch, settings.logLimit());
        String fingerprint = rows.fingerprint(log.table())
                .orElseThrow(() -> new Blocked("the table " + table + ", which changed meanwhile"));
        return new MysqlTriggerPosition.Place(name, fingerprint, batch, MysqlTableState.of(connection, log.table()));
    }

    private void leaveAllBut(List<MysqlLogName> kept) throws SQLException {
        for (String schema : schemas(subscription)) {
            MysqlHolds holds = new MysqlHolds(connection, schema);
            for (MysqlHolds.Hold hold : holds.of(subscription)) {
                if (kept.contains(hold.log())) {
                    continue;
                }
                if (!manual && holds.on(hold.log()).size() == 1) {
                    for (String statement : hold.log().removal()) {
                        ddl(statement, "the table of " + hold.log().tableName());
                    }
                }
                holds.delete(subscription, hold.log());
            }
        }
    }

    /** DDL commits by itself, so a named lock keeps one subscriber from removing what another has just found. */
    private <T> T inTurn(MysqlSource.Work<T> work) throws SQLException {
        if (!"1"
                .equals(MysqlSql.strings(connection, "SELECT GET_LOCK(" + TURN + ", 5)")
                        .get(0))) {
            throw new Blocked("another subscription that is installing or removing its triggers");
        }
        try {
            return work.run(connection);
        } finally {
            MysqlSql.execute(connection, "DO RELEASE_LOCK(" + TURN + ")");
        }
    }

    /** Writers queue behind DDL that waits. The server's shortest timeout is a second, so the wait is cancelled. */
    private void ddl(String sql, String table) throws SQLException {
        if (manual) {
            throw new Blocked("the DBA to run GET /api/v1/entities/"
                    + subscription.entity().name() + "/capture-script");
        }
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
