package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CapturedEntity;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The statements that a DBA runs in the {@code mysql} or {@code mariadb} client in place of Tidemark. */
record MysqlDbaScript(Connection connection, List<MysqlChangeLog> logs) {
    private static final String PREAMBLE = """
            -- Run this in the mysql or mariadb client. It can be run again.
            -- Writers queue behind a statement that waits for their table, so none waits longer than a second.
            SET NAMES utf8mb4;
            SET SESSION lock_wait_timeout = 1;
            """;

    String install(CapturedEntity entity) throws SQLException {
        StringBuilder script = new StringBuilder(PREAMBLE);
        script.append("""
                -- The triggers run as the account that creates them: every write fails if that account is dropped.
                -- They keep this mode, in which a key that has outgrown the log cannot fail a write.
                SET SESSION sql_mode = 'ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION';
                """);
        for (MysqlChangeLog log : logs) {
            script.append(new MysqlHolds(connection, log.table().schema()).createTable())
                    .append(";\n");
            script.append(log.createTable()).append(";\nDELIMITER ;;\n");
            for (String event : MysqlLogName.EVENTS) {
                if (needsRepair(log, event)) {
                    script.append("DROP TRIGGER IF EXISTS " + log.name().trigger(event) + ";;\n");
                }
                script.append(log.createTrigger(event)).append(";;\n");
            }
            script.append("DELIMITER ;\n");
        }
        new MysqlTriggerPrivileges(connection)
                .of(logs, false)
                .forEach(privilege -> script.append(privilege.grant()).append(";\n"));
        script.append(
                "-- Without the rest, a TRUNCATE or a new view definition waits for the comparison.\n-- PROCESS also shows every session's statements.\n");
        new MysqlBlindSpots(connection, entity)
                .privileges()
                .forEach(privilege -> script.append(privilege.grant()).append(";\n"));
        return script.toString();
    }

    String remove(CapturedEntity entity) throws SQLException {
        StringBuilder script = new StringBuilder(PREAMBLE);
        script.append("-- Drop the entity's subscriptions first, or they wait for new triggers.\n");
        for (MysqlChangeLog log : logs) {
            if (new MysqlHolds(connection, log.table().schema()).heldByOthers(log.name(), entity)) {
                script.append(
                        "-- " + log.name().tableName() + " stays, for the other subscriptions in tidemark_hold.\n");
            } else {
                log.name()
                        .removal()
                        .forEach(statement -> script.append(statement).append(";\n"));
            }
        }
        return script + "-- Drop tidemark_hold as well once its database has no table named tidemark_log_*.\n";
    }

    /** A script cannot drop a trigger on a condition, and dropping a sound one would make its subscribers load again. */
    private boolean needsRepair(MysqlChangeLog log, String event) throws SQLException {
        return new LogRows(connection, log.name()).exists()
                && new MysqlTriggerPrivileges(connection).toWatch(log.table()).held()
                && !log.hasTrigger(connection, event);
    }
}
