package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Dependencies;
import dev.tidemark.source.Origin;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import dev.tidemark.store.journal.Feed;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the reader must know to find a table's keys in the log. Nothing else of a row is read there.
 *
 * @param foldsCase whether the server ignores the case of table names
 * @param layout a digest of all columns, which shows a change that was kept out of the log
 */
record LoggedTable(String schema, String name, boolean foldsCase, List<LoggedKeyPart> key, String layout) {
    private static final String COLUMNS = """
        SELECT COLUMN_NAME, ORDINAL_POSITION - 1, COLUMN_TYPE, COALESCE(CHARACTER_SET_NAME, ''), EXTRA
        FROM information_schema.COLUMNS WHERE %s ORDER BY ORDINAL_POSITION""";

    /**
     * What a feed is for.
     *
     * @param doubts whether its entries stand for writes whose rows the log does not show, in place of keys
     */
    record Spec(LoggedTable table, boolean doubts) {
        static Spec of(Feed feed) {
            return Json.read(feed.spec(), Spec.class);
        }
    }

    /** Refuses a table whose keys cannot be read from the log. */
    static LoggedTable of(Connection connection, CapturedEntity entity) throws SQLException {
        MysqlTable table = find(connection, entity);
        Map<String, LoggedKeyPart> columns = new LinkedHashMap<>();
        Set<String> virtual = new HashSet<>();
        MysqlSql.list(connection, COLUMNS.formatted(table.asCondition()), (row, number) -> {
            if (row.getString(5).contains("VIRTUAL")) {
                virtual.add(row.getString(1));
            }
            return columns.put(row.getString(1), new LoggedKeyPart(row.getInt(2), row.getString(3), row.getString(4)));
        });
        if (columns.values().stream().anyMatch(column -> column.type().contains("mariadb-5.3"))) {
            throw refusal(
                    "the log does not tell the size of its times, which have an old format. Rebuild it with ALTER TABLE ... FORCE");
        }
        List<LoggedKeyPart> key = new ArrayList<>();
        for (String name : entity.key()) {
            LoggedKeyPart part = columns.get(name);
            if (part == null) {
                throw BaseTableProblems.missingColumn(name, table.origin().name());
            }
            if (virtual.contains(name) || !part.canBeRead()) {
                throw refusal(
                        "its key column '" + name + "' is "
                                + (virtual.contains(name) ? "virtual" : (part.type() + " " + part.charset()).strip())
                                + ". A key may have integers, decimals, dates, timestamps, binary strings, and char or varchar in Unicode or latin1");
            }
            key.add(part);
        }
        boolean foldsCase =
                !MysqlSql.strings(connection, "SELECT @@lower_case_table_names").contains("0");
        return new LoggedTable(table.schema(), table.name(), foldsCase, key, Dependencies.digest(columns));
    }

    private static MysqlTable find(Connection connection, CapturedEntity entity) throws SQLException {
        MysqlTable table = entity.origin() instanceof Origin.Table named
                ? new MysqlCatalog(connection)
                        .exactly(named.name())
                        .orElseThrow(() -> BaseTableProblems.missingTable(named.name()))
                : null;
        if (table == null || !table.isInnoDb()) {
            throw refusal("in MySQL and MariaDB it takes only InnoDB tables, and no views or queries");
        }
        return table;
    }

    /** The feed of its keys, and that of the doubts. */
    List<Feed> feeds() {
        return Stream.of(false, true)
                .map(doubts -> Feed.wanted(Json.write(new Spec(this, doubts)), true, List.of()))
                .toList();
    }

    boolean is(String otherSchema, String otherName) {
        return foldsCase
                ? schema.equalsIgnoreCase(otherSchema) && name.equalsIgnoreCase(otherName)
                : schema.equals(otherSchema) && name.equals(otherName);
    }

    String shown() {
        return new MysqlTable(schema, name, "").origin().name();
    }

    private static Problem refusal(String why) {
        return ProblemCode.INVALID_DEFINITION.because(
                "LOG cannot follow this entity: " + why + ". COMPARE has no such limit.");
    }
}
