package dev.tidemark.capture.trigger.postgres.schema;

import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.capture.trigger.SourceNames;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The log of some columns of one table. All who need the same columns share it, whatever their entity or installation.
 *
 * @param columns kept as {@code k1}, {@code k2} and so on
 */
public record PostgresChangeLog(PostgresLogName name, String table, List<BaseColumn> columns) {

    /** The version of all that is kept in a source. */
    public static final int FORMAT = 1;

    /** Whole, and firing under every session_replication_role. In tgtype, 29 is each row after any DML, 34 before TRUNCATE. */
    public static final String WELL_FORMED = """
            tgattr = '' AND (tgname, tgfoid, tgtype) IN (('{rowTrigger}', {rowFunctionOid}, 29),
                                                         ('{truncateTrigger}', {truncateFunctionOid}, 34))""";

    private static final String TABLES_EXIST = """
            SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = 'tidemark_capture' AND c.relname IN ('change_log', 'hold', 'gap', 'uptime', 'log_{name}')
            HAVING count(*) = 5""";

    /** The logs that an entity needs, for its tables as they are now. */
    public static List<PostgresChangeLog> of(Connection connection, WatchedTables watched) throws SQLException {
        List<PostgresChangeLog> logs = new ArrayList<>();
        for (String table : watched.tables()) {
            logs.add(of(table, watched.loggedColumns(table), BaseColumn.of(connection, table)));
        }
        return logs;
    }

    /** With the types in the name, a retyped key gets a new log, and new functions that no session has planned. */
    public static PostgresChangeLog of(String table, List<String> names, List<BaseColumn> present) {
        List<BaseColumn> logged = names.stream()
                .map(name -> BaseColumn.named(name, present, table))
                .toList();
        List<String> shape = logged.stream()
                .flatMap(column -> Stream.of(column.name(), column.declaredType()))
                .toList();
        return new PostgresChangeLog(new PostgresLogName(SourceNames.of(table, shape)), table, logged);
    }

    public List<String> columnNames() {
        return columns.stream().map(BaseColumn::name).toList();
    }

    /** A query that finds a row if the log and the four shared tables exist. */
    public String tablesExist() {
        return name.fill(TABLES_EXIST);
    }

    /** Something for each column, which comes with its number. */
    public String each(String separator, BiFunction<BaseColumn, Integer, String> spelling) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> spelling.apply(columns.get(i), i + 1))
                .collect(Collectors.joining(separator));
    }

    public String fill(String template) {
        return fill(template, Map.of());
    }

    public String fill(String template, Map<String, String> more) {
        Map<String, String> values = new HashMap<>(more);
        values.put("table", table);
        values.put("tableText", PostgresSql.text(table));
        values.put("members", TableOids.members(table));
        values.put("wellFormed", name.fill(WELL_FORMED));
        return name.fill(template, values);
    }
}
