package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.basetable.ViewStructure;
import dev.tidemark.capture.basetable.ViewStructure.ColumnOrigin;
import dev.tidemark.capture.basetable.ViewStructure.ForeignKey;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Origin;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the tables under a view or query, their foreign keys, and the columns that its key comes from. */
record MysqlViewTracer(Connection connection) {

    private static final String NAME = "(?:`(?:[^`]|``)++`|[\\p{L}\\d_$]++)";

    /** Only MySQL lists a view's tables, and neither server a query's. Both store a view with JOIN for each comma. */
    private static final Pattern TABLE_REFERENCE =
            Pattern.compile("(?i)\\b(?:from|join|straight_join)\\b[\\s(]*+(?=(" + NAME + "(?:\\." + NAME + ")?))");

    private static final String FOREIGN_KEYS = """
            SELECT CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME
            FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL AND %s ORDER BY 1""";

    static ViewStructure of(MysqlSource source, Origin origin, List<String> key) {
        try (MysqlSnapshot snapshot = source.snapshot(origin, new Cancellation())) {
            return snapshot.call(connection -> new MysqlViewTracer(connection)
                    .of(
                            origin instanceof Origin.Query
                                    ? snapshot.from()
                                    : "(SELECT * FROM " + snapshot.from() + ")",
                            key));
        }
    }

    /** @param query in parentheses */
    private ViewStructure of(String query, List<String> key) throws SQLException {
        Set<MysqlTable> relations = new LinkedHashSet<>();
        collect(query, relations);
        List<String> tables = new ArrayList<>();
        List<List<String>> keyColumns = new ArrayList<>();
        for (MysqlTable table : relations.stream().filter(MysqlTable::isInnoDb).toList()) {
            String name = table.origin().name();
            tables.add(name);
            keyColumns.addAll(MysqlSql.list(
                    connection,
                    FOREIGN_KEYS.formatted(table.asCondition()),
                    (row, number) -> List.of(
                            row.getString(1),
                            name,
                            row.getString(2),
                            new MysqlTable(row.getString(3), row.getString(4), "")
                                    .origin()
                                    .name(),
                            row.getString(5))));
        }
        Map<String, ColumnOrigin> origins = new HashMap<>();
        for (String column : key) {
            trace(query, column).ifPresent(found -> origins.put(column, found));
        }
        return new ViewStructure(tables, origins, ForeignKey.of(keyColumns));
    }

    private void collect(String query, Set<MysqlTable> relations) throws SQLException {
        for (Matcher reference = TABLE_REFERENCE.matcher(query); reference.find(); ) {
            MysqlTable found =
                    new MysqlCatalog(connection).exactly(reference.group(1)).orElse(null);
            if (found != null && relations.add(found) && found.isView()) {
                collect(definition(found), relations);
            }
        }
    }

    /** The server names the origin of a result's column through joins, but stops at a view. */
    private Optional<ColumnOrigin> trace(String query, String column) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            ResultSet rows = statement.executeQuery(MysqlSql.OUR_MARK + query + " LIMIT 0");
            ResultSetMetaData result = rows.getMetaData();
            int index = rows.findColumn(column);
            MysqlTable table = new MysqlCatalog(connection)
                    .exactly(new MysqlTable(result.getCatalogName(index), result.getTableName(index), "").sql())
                    .orElse(null);
            if (table == null) {
                return Optional.empty();
            }
            return table.isView()
                    ? trace("(" + definition(table) + ")", result.getColumnName(index))
                    : Optional.of(new ColumnOrigin(table.origin().name(), result.getColumnName(index)));
        }
    }

    private String definition(MysqlTable view) throws SQLException {
        String definition = MysqlBlindSpots.definition(connection, view);
        if (definition.isEmpty()) {
            throw ProblemCode.MISSING_PRIVILEGE.because("LogStatus the tables under "
                    + view.origin().name() + " takes SHOW VIEW on it. Have its DBA grant that, or give delta.tables.");
        }
        return definition;
    }
}
