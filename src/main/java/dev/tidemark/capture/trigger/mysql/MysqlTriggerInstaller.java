package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.source.mysql.MysqlCatalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Makes and removes logs, triggers and holds. With {@code install=MANUAL} it runs no DDL. */
final class MysqlTriggerInstaller {
    private final Connection connection;
    private final CapturedSubscription subscription;
    private final TriggerSettings settings;
    private final MysqlDdl ddl;

    MysqlTriggerInstaller(Connection connection, CapturedSubscription subscription, TriggerSettings settings) {
        this.connection = connection;
        this.subscription = subscription;
        this.settings = settings;
        this.ddl = new MysqlDdl(connection, subscription.source(), settings);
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
        return ddl.locked(locked -> {
            fence.run();
            List<MysqlChangeLog> logs = MysqlChangeLog.of(connection, WatchedTables.of(subscription.entity()));
            // A hold of an earlier load may be on a log that a changed key type has made useless.
            leaveAllBut(logs.stream().map(MysqlChangeLog::name).toList());
            UUID load = UUID.randomUUID();
            List<MysqlTriggerPosition.LogOffset> places = new ArrayList<>();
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
        ddl.locked(locked -> {
            fence.run();
            leaveAllBut(List.of());
            return true;
        });
    }

    /** The hold comes before the log and its triggers, so that dropping the subscription finds all that was made. */
    private MysqlTriggerPosition.LogOffset subscribe(MysqlChangeLog log, UUID load) throws SQLException {
        MysqlLogName name = log.name();
        String table = log.table().origin().name();
        MysqlHolds holds = new MysqlHolds(connection, name.schema());
        LogRows rows = new LogRows(connection, name);
        if (!holds.exist()) {
            install(holds.createTable(), table);
        }
        holds.register(subscription, name, load, 0, settings.logLimit());
        if (!rows.exists()) {
            install(log.createTable(), table);
        }
        rows.addHeader();
        for (String event : MysqlLogName.EVENTS) {
            if (!log.hasTrigger(connection, event)) {
                // The name may be taken by an altered trigger, or by one on a table that was renamed away.
                install("DROP TRIGGER IF EXISTS " + name.trigger(event), table);
                install(log.createTrigger(event), table);
            }
        }
        long batch = rows.number();
        holds.register(subscription, name, load, batch, settings.logLimit());
        String fingerprint = rows.fingerprint(log.table())
                .orElseThrow(() -> new MysqlDdl.Blocked("the table " + table + ", which changed meanwhile"));
        return new MysqlTriggerPosition.LogOffset(
                name, fingerprint, batch, MysqlTableState.of(connection, log.table()));
    }

    private void leaveAllBut(List<MysqlLogName> kept) throws SQLException {
        for (String schema : schemas(subscription)) {
            ddl.release(new MysqlHolds(connection, schema), MysqlHolds.ownedBy(subscription), kept);
        }
    }

    private void install(String sql, String table) throws SQLException {
        if (ddl.isManual()) {
            throw new MysqlDdl.Blocked(TriggerProblems.dbaMustInstall(subscription.entity(), table));
        }
        ddl.run(sql, table);
    }
}
