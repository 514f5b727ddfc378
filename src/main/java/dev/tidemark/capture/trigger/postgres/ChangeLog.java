package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.trigger.SourceNames;
import dev.tidemark.capture.trigger.WatchedTables;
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
record ChangeLog(LogName name, String table, List<TableColumn> columns) {

    /** The version of all that is kept in a source. */
    static final int FORMAT = 1;

    /** NULL if there is no such table. Unlike to_regclass, this needs no privilege on the schema. */
    private static final String OID = """
            (SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace \
            WHERE nspname = (parse_ident({table}))[1]::name AND relname = (parse_ident({table}))[2]::name)""";

    /** A table with its partitions and inheritance children, at any depth. Others' temporary tables cannot be read. */
    private static final String MEMBERS = """
            ARRAY(WITH RECURSIVE tree(id) AS (
                      SELECT {table}
                      UNION
                      SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id
                      WHERE (SELECT relpersistence FROM pg_class WHERE oid = inhrelid) <> 't')
                  SELECT id FROM tree)""";

    /** Whole, and firing under every session_replication_role. In tgtype, 29 is each row after any DML, 34 before TRUNCATE. */
    private static final String WELL_FORMED = """
            tgattr = '' AND (tgname, tgfoid, tgtype) IN (('{rowTrigger}', {rowFunctionOid}, 29),
                                                         ('{truncateTrigger}', {truncateFunctionOid}, 34))""";

    /** The logs that an entity needs, for its tables as they are now. */
    static List<ChangeLog> of(Connection connection, WatchedTables watched) throws SQLException {
        List<ChangeLog> logs = new ArrayList<>();
        for (String table : watched.tables()) {
            logs.add(of(table, watched.loggedColumns(table), TableColumn.of(connection, table)));
        }
        return logs;
    }

    /** With the types in the name, a retyped key gets a new log, and new functions that no session has planned. */
    static ChangeLog of(String table, List<String> names, List<TableColumn> present) {
        List<TableColumn> logged = names.stream()
                .map(name -> TableColumn.named(name, present, table))
                .toList();
        List<String> shape = logged.stream()
                .flatMap(column -> Stream.of(column.name(), column.declaredType()))
                .toList();
        return new ChangeLog(new LogName(SourceNames.of(table, shape)), table, logged);
    }

    static String oid(String table) {
        return Sql.fill(OID, Map.of("table", PostgresSql.text(table)));
    }

    /** The oids of the table and of all that is read with it, as an array. */
    static String members(String table) {
        return Sql.fill(MEMBERS, Map.of("table", oid(table)));
    }

    /** Something for each column, which comes with its number. */
    String each(String separator, BiFunction<TableColumn, Integer, String> spelling) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> spelling.apply(columns.get(i), i + 1))
                .collect(Collectors.joining(separator));
    }

    String fill(String template) {
        return fill(template, Map.of());
    }

    String fill(String template, Map<String, String> more) {
        Map<String, String> values = new HashMap<>(more);
        values.put("table", table);
        values.put("tableText", PostgresSql.text(table));
        values.put("members", members(table));
        values.put("wellFormed", name.fill(WELL_FORMED));
        return name.fill(template, values);
    }
}
