package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.log.mysql.image.LoggedColumn;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Mask;
import dev.tidemark.source.Filter;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a feed of whole rows records. The log does not name its columns, so this holds only until the next DDL.
 *
 * @param load the one initial load that it serves
 * @param from the place in the journal from which on the table is known to have these columns
 * @param columns those whose values each entry has, in this order
 */
record VersionSpec(UUID load, long from, List<LoggedColumn> columns, Map<String, Mask> masks) {
    /** MariaDB's catalogue hides a foreign key's rules from a user who may only SELECT, but SHOW CREATE TABLE does not. */
    private static final Pattern CASCADE =
            Pattern.compile("(?m)^ +CONSTRAINT .*\\) .*ON (DELETE|UPDATE) (CASCADE|SET NULL)");

    private static final String UNIQUE_KEYS = """
        SELECT INDEX_NAME FROM information_schema.STATISTICS WHERE NON_UNIQUE = 0 AND %s
        GROUP BY INDEX_NAME HAVING MIN(COALESCE(COLUMN_NAME, '') IN (%s))""";

    /** Refuses a table whose versions cannot be told exactly. */
    static VersionSpec of(
            Connection connection, CapturedSubscription subscription, LoggedTable table, UUID load, long from)
            throws SQLException {
        requireEveryChangeLogged(connection, table.stored());
        List<String> key = subscription.entity().key();
        String names = key.stream().map(MysqlSql::text).collect(Collectors.joining(", "));
        if (MysqlSql.strings(connection, UNIQUE_KEYS.formatted(table.stored().asCondition(), names))
                .isEmpty()) {
            throw refusal("needs a unique index on " + key + ", so that each change belongs to one row. Add one.");
        }
        List<String> delivered = subscription.columnsOf(new MysqlCatalog(connection).describe(table.stored()));
        Set<String> judged = judged(subscription);
        List<LoggedColumn> columns = LoggedTable.columns(connection, table.stored()).stream()
                .filter(column -> delivered.contains(column.name()) || judged.contains(column.name()))
                .filter(column -> subscription.masks().get(column.name()) != Mask.NULL)
                .toList();
        for (LoggedColumn column : columns) {
            requireExact(connection, column, judged.contains(column.name()));
        }
        return new VersionSpec(load, from, columns, new TreeMap<>(subscription.masks()));
    }

    /** The columns that decide whether the subscription wants a row. */
    static Set<String> judged(CapturedSubscription subscription) {
        return Stream.concat(subscription.filters().stream(), subscription.entity().delta().deletion().stream())
                .flatMap(Filter::fields)
                .collect(Collectors.toSet());
    }

    List<String> names() {
        return columns.stream().map(LoggedColumn::name).toList();
    }

    boolean recordsAsMuchAs(VersionSpec other) {
        return columns.equals(other.columns) && masks.equals(other.masks);
    }

    private static void requireEveryChangeLogged(Connection connection, MysqlTable table) throws SQLException {
        String definition = MysqlSql.list(
                        connection, "SHOW CREATE TABLE " + table.sql(), (row, number) -> row.getString(2))
                .get(0);
        if (CASCADE.matcher(definition).find()) {
            throw refusal("cannot follow " + table.origin().name()
                    + ", which has a foreign key with CASCADE or SET NULL: the binary log does not show the rows that it changes."
                    + " Use the latest versions, with delta.reconcile.");
        }
        if (MysqlSql.strings(
                        connection, "SELECT TABLE_TYPE FROM information_schema.TABLES WHERE " + table.asCondition())
                .contains("SYSTEM VERSIONED")) {
            throw refusal("cannot follow " + table.origin().name()
                    + ", which is system-versioned: the binary log mixes its past rows with the present ones.");
        }
    }

    private static void requireExact(Connection connection, LoggedColumn column, boolean judged) throws SQLException {
        String obstacle = column.obstacle().orElse(null);
        if (obstacle != null) {
            throw refusal("cannot read the column '" + column.name() + "' from the binary log, since it " + obstacle
                    + ". Leave it out of columns, or mask it with NULL.");
        }
        if (judged && !VersionFilter.canJudge(column)) {
            throw refusal("cannot filter by the column '" + column.name() + "', since a " + column.type()
                    + " compares in a way of its own. Filter by another.");
        }
        if (column.base().equals("json")
                && MysqlSql.map(connection, "SHOW GLOBAL VARIABLES LIKE 'binlog\\_row\\_value\\_options'")
                        .containsValue("PARTIAL_JSON")) {
            throw refusal("needs whole values of the column '" + column.name()
                    + "' in the binary log. Run SET PERSIST binlog_row_value_options = '', or leave it out.");
        }
    }

    private static Problem refusal(String why) {
        return ProblemCode.INVALID_DEFINITION.because("versions ALL " + why);
    }
}
