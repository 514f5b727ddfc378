package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.capture.log.mysql.image.LoggedColumn;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the reader must know to find a table and its keys in the log.
 *
 * @param foldsCase whether the server ignores the case of table names
 * @param layout a digest of all columns, which shows a change that was kept out of the log
 */
record LoggedTable(String schema, String name, boolean foldsCase, List<LoggedColumn> key, String layout) {
    private static final String COLUMNS = """
        SELECT COLUMN_NAME, ORDINAL_POSITION - 1, COLUMN_TYPE, COALESCE(CHARACTER_SET_NAME, ''),
            COALESCE(COLLATION_NAME, ''), EXTRA LIKE '%%VIRTUAL%%'
        FROM information_schema.COLUMNS WHERE %s ORDER BY ORDINAL_POSITION""";

    /** The journal's keys cannot be sorted or looked up as the source does it. */
    private static final Pattern NO_KEY =
            Pattern.compile("float|double|time|json|vector|geom.*|.*(point|linestring|polygon)");

    /**
     * What a feed is for.
     *
     * @param doubts whether its entries stand for writes whose rows the log does not show, in place of keys
     * @param versions null unless it has whole rows
     */
    record Spec(LoggedTable table, boolean doubts, @Nullable VersionSpec versions) {
        static Spec of(Feed feed) {
            return Json.read(feed.spec(), Spec.class);
        }

        boolean records(LoggedTable other, @Nullable VersionSpec wanted) {
            return table.equals(other)
                    && (versions == null ? wanted == null : wanted != null && versions.recordsAsMuchAs(wanted));
        }
    }

    /** Refuses a table whose keys cannot be read from the log. */
    static LoggedTable of(Connection connection, CapturedEntity entity) throws SQLException {
        MysqlTable table = find(connection, entity);
        Map<String, LoggedColumn> columns = new LinkedHashMap<>();
        columns(connection, table).forEach(column -> columns.put(column.name(), column));
        if (columns.values().stream().anyMatch(column -> column.type().endsWith("mariadb-5.3 */"))) {
            throw refusal(
                    "the log does not tell the size of its times, which have an old format. Rebuild it with ALTER TABLE ... FORCE");
        }
        List<LoggedColumn> key = new ArrayList<>();
        for (String name : entity.key()) {
            LoggedColumn part = columns.get(name);
            if (part == null) {
                throw BaseTableProblems.missingColumn(name, table.origin().name());
            }
            Optional<String> obstacle =
                    part.virtual() || NO_KEY.matcher(part.base()).matches()
                            ? Optional.of("is " + (part.virtual() ? "virtual" : part.type()))
                            : part.obstacle();
            if (obstacle.isPresent()) {
                throw refusal("its key column '" + name + "' " + obstacle.get() + ". Choose another key");
            }
            key.add(part);
        }
        boolean foldsCase =
                !MysqlSql.strings(connection, "SELECT @@lower_case_table_names").contains("0");
        return new LoggedTable(table.schema(), table.name(), foldsCase, key, Dependencies.digest(columns));
    }

    static List<LoggedColumn> columns(Connection connection, MysqlTable table) throws SQLException {
        return MysqlSql.list(
                connection,
                COLUMNS.formatted(table.asCondition()),
                (row, number) -> new LoggedColumn(
                        row.getString(1),
                        row.getInt(2),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getBoolean(6)));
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

    /** The feed of its whole rows, or else that of its keys and that of the doubts. */
    List<Feed> feeds(@Nullable VersionSpec versions) {
        return (versions == null ? Stream.of(false, true) : Stream.of(false))
                .map(doubts -> Feed.wanted(Json.write(new Spec(this, doubts, versions)), true, List.of()))
                .toList();
    }

    boolean is(String otherSchema, String otherName) {
        return foldsCase
                ? schema.equalsIgnoreCase(otherSchema) && name.equalsIgnoreCase(otherName)
                : schema.equals(otherSchema) && name.equals(otherName);
    }

    MysqlTable stored() {
        return new MysqlTable(schema, name, "InnoDB");
    }

    String shown() {
        return stored().origin().name();
    }

    private static Problem refusal(String why) {
        return ProblemCode.INVALID_DEFINITION.because(
                "LOG cannot follow this entity: " + why + ". COMPARE has no such limit.");
    }
}
