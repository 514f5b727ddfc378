package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.trigger.SourceNames;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The log that a table needs as it is now, and the statements that make it. Its name depends on the logged columns and
 * their types, so a column that changes calls for a new log.
 *
 * @param types of {@code columns}, as in DDL
 */
record MysqlChangeLog(MysqlTable table, List<String> columns, List<String> types) {
    private static final String COLUMNS = """
            SELECT COLUMN_NAME, CONCAT(COLUMN_TYPE, COALESCE(CONCAT(' COLLATE ', COLLATION_NAME), ''))
            FROM information_schema.COLUMNS WHERE\s""";

    /**
     * The id is no AUTO_INCREMENT, whose table lock would queue the application's statements and could deadlock them.
     * Row 0 is the header: its batch is the last number given, and its time is the log's birth.
     */
    private static final String TABLE = """
            CREATE TABLE IF NOT EXISTS %s (
                id bigint unsigned NOT NULL PRIMARY KEY,
                batch bigint NULL,
                changed_at datetime(6) NOT NULL,
                missed boolean NOT NULL DEFAULT FALSE,
                %s,
                KEY (batch)
            ) ENGINE = InnoDB COMMENT 'Tidemark change log, format 1'""";

    /**
     * A trigger that names a column or table which has gone would fail every write. The handlers let the write go on:
     * a lost column leaves a mark in the log, and a lost log speaks for itself.
     */
    private static final String TRIGGER_BODY = """
            BEGIN
                DECLARE CONTINUE HANDLER FOR 1146 BEGIN END;
                BEGIN
                    DECLARE EXIT HANDLER FOR 1054
                        INSERT INTO %s (id, changed_at, missed) VALUES (UUID_SHORT(), UTC_TIMESTAMP(6), TRUE);
                    %s
                END;
            END""";

    private static final String PERIOD_END =
            "SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE GENERATION_EXPRESSION = 'ROW END' AND ";

    /** One for each watched table, in their order. */
    static List<MysqlChangeLog> of(Connection connection, WatchedTables watched) throws SQLException {
        List<MysqlChangeLog> logs = new ArrayList<>();
        for (String name : watched.tables()) {
            MysqlTable table =
                    new MysqlCatalog(connection).exactly(name).orElseThrow(() -> BaseTableProblems.missingTable(name));
            requireWatchable(table);
            Map<String, String> present = typesOf(connection, table);
            for (String column : watched.neededColumns(name)) {
                if (!present.containsKey(column)) {
                    throw BaseTableProblems.missingColumn(column, name);
                }
            }
            List<String> columns = watched.loggedColumns(name);
            if (columns.size() > 1) {
                requireNoPeriodEnd(connection, table, columns);
            }
            logs.add(new MysqlChangeLog(
                    table, columns, columns.stream().map(present::get).toList()));
        }
        return logs;
    }

    /** In a system-versioned table a delete moves the end of the row's period, so the logged key is one that no reader has. */
    private static void requireNoPeriodEnd(Connection connection, MysqlTable table, List<String> columns)
            throws SQLException {
        for (String column : MysqlSql.strings(connection, PERIOD_END + table.asCondition())) {
            if (columns.contains(column)) {
                throw ProblemCode.INVALID_DEFINITION.because(
                        "The column '" + column + "' of " + table.origin().name()
                                + " ends a row's period, so a key that has it loses deletes. Define the entity again without it in the key.");
            }
        }
    }

    /** Each column's type, as in DDL. */
    static Map<String, String> typesOf(Connection connection, MysqlTable table) throws SQLException {
        return MysqlSql.map(connection, COLUMNS + table.asCondition());
    }

    /** Another engine's write stays when its transaction is rolled back, while its log row goes. */
    static void requireWatchable(MysqlTable table) {
        if (!table.isInnoDb() || table.name().startsWith(MysqlLogName.PREFIX)) {
            throw TriggerProblems.unwatchable(table.origin().name(), "InnoDB");
        }
    }

    MysqlLogName name() {
        return new MysqlLogName(
                table.schema(),
                SourceNames.of(
                        table.name(),
                        Stream.concat(columns.stream(), types.stream()).toList()));
    }

    /** The log's column for one of the table's. */
    String logged(String column) {
        return "k" + (columns.indexOf(column) + 1);
    }

    String createTable() {
        String keys = IntStream.range(0, columns.size())
                .mapToObj(i -> logged(columns.get(i)) + " " + types.get(i) + " NULL")
                .collect(Collectors.joining(",\n    "));
        return TABLE.formatted(name().table(), keys);
    }

    String createTrigger(String event) {
        return "CREATE TRIGGER IF NOT EXISTS " + name().trigger(event) + " AFTER " + event + " ON " + table.sql()
                + " FOR EACH ROW\n" + triggerBody(event);
    }

    /**
     * Whether the table has this trigger as it would be made now. One from a dump that was restored under another name
     * writes to the log of the original. The server keeps the words of a body, but not always its quoting.
     */
    boolean hasTrigger(Connection connection, String event) throws SQLException {
        String sql = "SELECT CONCAT_WS(' ', ACTION_TIMING, EVENT_MANIPULATION, ACTION_STATEMENT) FROM "
                + name().triggerInCatalogue(table, event);
        String expected = words("AFTER" + event + triggerBody(event));
        return MysqlSql.strings(connection, sql).stream()
                .map(MysqlChangeLog::words)
                .anyMatch(expected::equals);
    }

    private static String words(String sql) {
        return sql.replaceAll("\\W", "");
    }

    private String triggerBody(String event) {
        String body = switch (event) {
            case "INSERT" -> logging("NEW");
            case "DELETE" -> logging("OLD");
            default ->
                "IF NOT (" + each(MysqlChangeLog::unchanged, " AND ") + ") THEN\n            " + logging("OLD")
                        + "\n        END IF;\n        " + logging("NEW");
        };
        return TRIGGER_BODY.formatted(name().table(), body);
    }

    private String logging(String row) {
        return "INSERT INTO " + name().table() + " (id, changed_at, " + each(this::logged, ", ")
                + ") VALUES (UUID_SHORT(), UTC_TIMESTAMP(6), "
                + each(column -> row + "." + MysqlSql.identifier(column), ", ") + ");";
    }

    /** A key that changes only in its letter case has changed. */
    private static String unchanged(String column) {
        return "OLD.%1$s <=> NEW.%1$s AND CAST(OLD.%1$s AS BINARY) <=> CAST(NEW.%1$s AS BINARY)"
                .formatted(MysqlSql.identifier(column));
    }

    private String each(UnaryOperator<String> spelling, String separator) {
        return columns.stream().map(spelling).collect(Collectors.joining(separator));
    }
}
