package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What tells that a table's rows have changed although no trigger fired. InnoDB gives a table or partition a new id
 * when it is truncated or rebuilt.
 *
 * @param ids by InnoDB's name for the table or each of its partitions; empty without the PROCESS privilege
 * @param types of all columns, by their names
 */
record MysqlTableState(Map<String, String> ids, Map<String, String> types) {

    /** @param doubts changes that are mostly harmless, and so are left to the comparison */
    record TableVerdict(MysqlTableState state, List<String> doubts) {}

    static MysqlTableState of(Connection connection, MysqlTable table) throws SQLException {
        return withoutDdl(
                connection,
                table,
                () -> new MysqlTableState(ids(connection, table), MysqlChangeLog.typesOf(connection, table)));
    }

    /**
     * Gives the present state, or reports a gap.
     *
     * @param batch the last one that was numbered before this state was read
     */
    TableVerdict follow(Connection connection, MysqlChangeLog log, long batch) throws SQLException {
        MysqlTable table = log.table();
        String name = table.origin().name();
        return withoutDdl(connection, table, () -> {
            Map<String, String> typesNow = MysqlChangeLog.typesOf(connection, table);
            List<String> retyped = types.keySet().stream()
                    .filter(column -> typesNow.containsKey(column)
                            && !typesNow.get(column).equals(types.get(column)))
                    .sorted()
                    .toList();
            long logged = new LogRows(connection, log.name()).countSince(batch);
            // Every row that came after a TRUNCATE is in the log.
            boolean hasOlderRow = !MysqlSql.strings(
                            connection, "SELECT 1 FROM " + table.sql() + " LIMIT 1 OFFSET " + logged)
                    .isEmpty();
            if (logged == 0 && hasOlderRow && typesNow.equals(types) && !ids.isEmpty() && !isPartitioned()) {
                // The server goes through all its tables for an id, which is too much for each idle run.
                return new TableVerdict(this, List.of());
            }
            MysqlTableState now = new MysqlTableState(ids(connection, table), typesNow);
            boolean visible = !ids.isEmpty() && !now.ids.isEmpty();
            boolean rebuilt = visible && !now.ids.entrySet().containsAll(ids.entrySet());
            if (!retyped.isEmpty() && (rebuilt || !visible)) {
                throw TriggerProblems.gap("The columns " + retyped + " of " + name
                        + " have another type, which may have rewritten their values.");
            }
            if (rebuilt && isPartitioned()) {
                throw TriggerProblems.gap("A partition of " + name
                        + " was truncated, dropped, exchanged or rebuilt, which fires no trigger.");
            }
            if (rebuilt && !hasOlderRow) {
                throw TriggerProblems.gap(name + " was truncated or rebuilt, which fires no trigger.");
            }
            if (!visible || now.ids.equals(ids)) {
                return new TableVerdict(now, List.of());
            }
            String doubt = rebuilt
                    ? " was rebuilt, as by OPTIMIZE or ALTER TABLE. Rows that this removed, as ALTER IGNORE can, fired no trigger."
                    : " has a new partition. Rows that came with it, as by CONVERT TABLE, fired no trigger.";
            return new TableVerdict(now, List.of(name + doubt));
        });
    }

    private boolean isPartitioned() {
        return ids.keySet().stream().anyMatch(name -> name.contains("#"));
    }

    private static Map<String, String> ids(Connection connection, MysqlTable table) throws SQLException {
        if (!new MysqlCatalog(connection).process().held()) {
            return Map.of();
        }
        boolean mariadb =
                MysqlSql.strings(connection, "SELECT VERSION()").get(0).contains("MariaDB");
        return MysqlSql.map(
                connection,
                "SELECT NAME, TABLE_ID FROM information_schema." + (mariadb ? "INNODB_SYS_TABLES" : "INNODB_TABLES")
                        + " WHERE NAME REGEXP '^" + fileName(table.schema()) + "/" + fileName(table.name())
                        + "(#.*)?$'");
    }

    /**
     * InnoDB knows a name as its file is called: a character is itself, or @ with four hex digits, or for some letters
     * beyond ASCII @ with a code of two. Matching a namesake too can only raise a false alarm.
     */
    private static String fileName(String name) {
        return name.chars()
                .mapToObj(character -> {
                    String plain = Character.toString(character);
                    return plain.matches("\\w")
                            ? plain
                            : (character < 128 ? "@%04x" : "@(%04x|..)").formatted(character);
                })
                .collect(Collectors.joining("", "", "(@@@)?"));
    }

    private interface CatalogueRead<T> {
        T run() throws SQLException;
    }

    /** In one snapshot, and with the table's metadata lock. */
    private static <T> T withoutDdl(Connection connection, MysqlTable table, CatalogueRead<T> reading)
            throws SQLException {
        MysqlSql.execute(connection, "START TRANSACTION READ ONLY");
        try {
            MysqlSql.execute(connection, "SELECT 1 FROM " + table.sql() + " LIMIT 0");
            return reading.run();
        } finally {
            MysqlSql.execute(connection, "ROLLBACK");
        }
    }
}
