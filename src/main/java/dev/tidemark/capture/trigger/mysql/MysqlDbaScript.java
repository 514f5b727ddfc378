package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CapturedEntity;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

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
            MysqlLogName.EVENTS.forEach(
                    event -> script.append(log.createTrigger(event)).append(";;\n"));
            script.append("DELIMITER ;\n");
        }
        new MysqlTriggerPrivileges(connection)
                .of(logs, false)
                .forEach(privilege -> script.append(privilege.grant()).append(";\n"));
        script.append(
                "-- Without the rest, capture works but notices less. PROCESS also shows every session's statements.\n");
        new MysqlBlindSpots(connection, entity)
                .privileges()
                .forEach(privilege -> script.append(privilege.grant()).append(";\n"));
        return script.toString();
    }

    String remove() {
        return logs.stream()
                .flatMap(log -> log.name().removal().stream())
                .collect(Collectors.joining(
                        ";\n",
                        PREAMBLE + "-- Every subscription that still reads these logs will need a reinit.\n",
                        ";\n-- Drop tidemark_hold as well once its database has no table named tidemark_log_*.\n"));
    }
}
