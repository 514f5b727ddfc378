package dev.tidemark.capture.log.mysql;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What LOG needs of a server and of our user. */
record BinlogRequirements(Connection connection) {
    private static final String SETTINGS = """
        SHOW GLOBAL VARIABLES WHERE Variable_name IN
            ('log_bin', 'binlog_format', 'binlog_row_image', 'log_slave_updates', 'log_replica_updates')""";

    /** Refuses a server or a user that cannot do it, with the remedy. */
    void require(List<String> databases) throws SQLException {
        Map<String, String> settings = MysqlSql.map(connection, SETTINGS);
        refuseUnless(
                "ON".equals(settings.get("log_bin")), "the binary log, which is off. Start the server with log_bin");
        refuseUnless(
                "ROW".equals(settings.getOrDefault("binlog_format", "ROW")),
                "rows in the binary log. Run SET GLOBAL binlog_format = 'ROW', and put that into the server's configuration");
        refuseUnless(
                settings.getOrDefault("binlog_row_image", "").startsWith("FULL"),
                "whole rows in the binary log. Run SET GLOBAL binlog_row_image = 'FULL', and put that into the server's configuration");
        List<String> grants = privileges().stream()
                .filter(privilege -> !privilege.held())
                .map(Privilege::grant)
                .toList();
        refuseUnless(grants.isEmpty(), "more privileges. Have the DBA run " + String.join("; ", grants));
        boolean logsReplicated =
                "ON".equals(settings.getOrDefault("log_replica_updates", settings.get("log_slave_updates")));
        refuseUnless(
                logsReplicated || !new MysqlCatalog(connection).isReplica(),
                "a replica to log what it applies. Start it with log_slave_updates, or connect to the primary");
        BinlogServer.End end = new BinlogServer(connection).end();
        for (String database : databases) {
            refuseUnless(
                    end.written().isEmpty()
                            ? !end.ignored().contains(database)
                            : end.written().contains(database),
                    "the database " + database + " in the binary log. Change binlog_do_db or binlog_ignore_db");
        }
    }

    /** MariaDB has newer names for two of them, and takes the old ones too. */
    List<Privilege> privileges() throws SQLException {
        MysqlCatalog catalog = new MysqlCatalog(connection);
        String grants = String.join("\n", MysqlSql.strings(connection, "SHOW GRANTS"));
        return List.of(
                global("REPLICATION SLAVE", "REPLICATION REPLICA", grants, catalog.account()),
                global("REPLICATION CLIENT", "BINLOG MONITOR", grants, catalog.account()),
                catalog.process());
    }

    private static Privilege global(String name, String otherName, String grants, String account) {
        boolean held = Pattern.compile("(" + name + "|" + otherName + "|ALL PRIVILEGES)(,.*)? ON \\*\\.\\* ")
                .matcher(grants)
                .find();
        return new Privilege(name, "*.*", held, "GRANT " + name + " ON *.* TO " + account);
    }

    private static void refuseUnless(boolean met, String need) {
        if (!met) {
            throw ProblemCode.INVALID_DEFINITION.because("LOG needs " + need + ". COMPARE needs nothing but SELECT.");
        }
    }
}
