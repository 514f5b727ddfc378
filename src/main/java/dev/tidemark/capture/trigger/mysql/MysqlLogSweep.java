package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.source.Source;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Looks after the logs that wait for their first subscriber, for their DBA, or for an installation that has moved. */
record MysqlLogSweep(Connection connection, Source source, TriggerSettings settings) {

    private static final String SCHEMAS =
            "SELECT TABLE_SCHEMA FROM information_schema.TABLES WHERE TABLE_NAME = 'tidemark_hold'";

    private static final String LOGS = """
            SELECT SUBSTRING(TABLE_NAME, %1$d + 1) FROM information_schema.TABLES
            WHERE TABLE_SCHEMA = %2$s AND LEFT(TABLE_NAME, %1$d) = '%3$s' AND TABLE_COMMENT = 'Tidemark change log, format 1'""";

    /** Beyond the URL's database, it goes only where a predecessor has holds. */
    void sweep(List<String> predecessors) throws SQLException {
        MysqlCatalog catalog = new MysqlCatalog(connection);
        if (catalog.isReplica()) {
            // Its logs are the primary's, and a write here would break replication.
            return;
        }
        String database = catalog.database();
        boolean everywhere = database.isEmpty() || !predecessors.isEmpty();
        for (String schema : everywhere ? MysqlSql.strings(connection, SCHEMAS) : List.of(database)) {
            MysqlHolds holds = new MysqlHolds(connection, schema);
            if (!holds.exist()
                    || !new MysqlTriggerPrivileges(connection).mayUse(new MysqlTable(schema, MysqlHolds.NAME, ""))) {
                continue;
            }
            boolean ours = database.isEmpty() || database.equals(schema);
            for (String predecessor : predecessors) {
                String owner = "installation = " + MysqlSql.text(predecessor);
                ours |= !holds.where(owner).isEmpty();
                releaseIfSilent(holds, owner);
            }
            if (ours && holds.exist()) {
                pruneUnattended(holds);
            }
        }
    }

    private void releaseIfSilent(MysqlHolds holds, String owner) throws SQLException {
        MysqlDdl ddl = new MysqlDdl(connection, source, settings);
        if (holds.exist() && new MysqlHeartbeats(holds).areSilent(owner, settings.releaseAfter())) {
            ddl.locked(locked -> {
                ddl.release(holds, owner, List.of());
                return true;
            });
        }
    }

    private void pruneUnattended(MysqlHolds holds) throws SQLException {
        MysqlTriggerPrivileges privileges = new MysqlTriggerPrivileges(connection);
        String logs = LOGS.formatted(MysqlLogName.PREFIX.length(), MysqlSql.text(holds.schema()), MysqlLogName.PREFIX);
        for (String name : MysqlSql.strings(connection, logs)) {
            LogRows rows = new LogRows(connection, new MysqlLogName(holds.schema(), name));
            if (!new MysqlHeartbeats(holds).attendTo(rows.log())
                    && privileges.mayUse(
                            new MysqlTable(holds.schema(), rows.log().tableName(), ""))) {
                rows.addHeader();
                MysqlLogMaintenance.prune(holds, rows);
            }
        }
    }
}
