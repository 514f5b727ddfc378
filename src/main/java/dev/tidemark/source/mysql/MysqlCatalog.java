package dev.tidemark.source.mysql;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.jdbc.MissingTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.RowMapper;

/** What information_schema shows our user: only the tables on which it holds some privilege. */
public record MysqlCatalog(Connection connection) {
    private static final String PART = "(`(?:[^`]|``)++`|\"[^\"]++\"|[^`\".]+)";
    private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);
    private static final String USERS_OWN =
            "TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')";

    private static final String TABLES = """
            SELECT TABLE_SCHEMA, TABLE_NAME, IF(TABLE_TYPE = 'VIEW', '', COALESCE(ENGINE, 'unknown'))
            FROM information_schema.TABLES WHERE TABLE_TYPE <> 'SEQUENCE' AND\s""";
    private static final String COLUMNS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE = 'YES'
            FROM information_schema.COLUMNS WHERE FIND_IN_SET('select', PRIVILEGES) AND %s ORDER BY ORDINAL_POSITION""";
    private static final String PRIMARY_KEYS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME
            FROM information_schema.STATISTICS WHERE INDEX_NAME = 'PRIMARY' AND %s ORDER BY SEQ_IN_INDEX""";

    private static final String PERIOD_ENDS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME
            FROM information_schema.COLUMNS WHERE GENERATION_EXPRESSION = 'ROW END' AND %s""";
    private static final String HIDDEN_PERIOD_END = "row_end";

    /** Replication's appliers, Galera's too, run as this user. */
    private static final String IS_REPLICA = """
            SELECT CONCAT(@@global.read_only) NOT IN ('0', 'OFF')
                OR EXISTS (SELECT 1 FROM information_schema.PROCESSLIST WHERE USER = 'system user' AND COMMAND <> 'Daemon')""";

    /** The database in a stored name, whose table may be gone. */
    public static String schemaOf(String stored) {
        Matcher parts = NAME.matcher(stored);
        return parts.matches() && parts.group(1) != null ? unquoted(parts.group(1)) : "";
    }

    /** The table that a user means by this name: an exact match first, and one in the URL's database first. */
    public MysqlTable find(String typed) throws SQLException {
        Optional<MysqlTable> exact = exactly(typed);
        if (exact.isPresent()) {
            return exact.get();
        }
        Matcher parts = NAME.matcher(typed.strip());
        String schema = parts.matches() && parts.group(1) != null ? unquoted(parts.group(1)) : null;
        String name = parts.matches() ? unquoted(parts.group(2)) : typed;
        List<MysqlTable> similar = tables(USERS_OWN).stream()
                .filter(table -> table.name().equalsIgnoreCase(name)
                        && (schema == null || table.schema().equalsIgnoreCase(schema)))
                .toList();
        String database = database();
        List<MysqlTable> near = similar.stream()
                .filter(table -> table.schema().equals(database))
                .toList();
        List<MysqlTable> best = near.isEmpty() ? similar : near;
        if (best.size() > 1) {
            throw ProblemCode.INVALID_DEFINITION.because("'" + typed + "' could be any of "
                    + best.stream().map(table -> table.origin().name()).sorted().toList()
                    + ". Spell it exactly, with its database.");
        }
        return best.stream().findFirst().orElseThrow(() -> new MissingTable(typed));
    }

    /** For a stored name, which must never come to mean another table. */
    public Optional<MysqlTable> exactly(String stored) throws SQLException {
        Matcher parts = NAME.matcher(stored.strip());
        if (!parts.matches()) {
            return Optional.empty();
        }
        String schema = parts.group(1) == null ? database() : unquoted(parts.group(1));
        String name = unquoted(parts.group(2));
        return tables(new MysqlTable(schema, name, "").asCondition()).stream()
                .filter(table -> table.schema().equals(schema) && table.name().equals(name))
                .findFirst();
    }

    public Relation describe(MysqlTable table) throws SQLException {
        return describe(List.of(table), table.asCondition()).stream()
                .findFirst()
                .orElseThrow(() -> new MissingTable(table.origin().name()));
    }

    /** Those of the URL's database; of all databases if it names none. */
    List<Relation> all() throws SQLException {
        String database = database();
        String condition = (database.isEmpty() ? USERS_OWN : "TABLE_SCHEMA = " + MysqlSql.text(database))
                + " AND TABLE_NAME <> 'tidemark_hold' AND LEFT(TABLE_NAME, 13) <> 'tidemark_log_'";
        return describe(tables(condition), condition).stream()
                .sorted(Comparator.comparing(relation -> relation.origin().toString()))
                .toList();
    }

    /** Empty if the URL names none. */
    public String database() throws SQLException {
        return MysqlSql.strings(connection, "SELECT COALESCE(DATABASE(), '')").get(0);
    }

    /** Without the PROCESS privilege, only a read-only replica shows. */
    public boolean isReplica() throws SQLException {
        return MysqlSql.strings(connection, IS_REPLICA).contains("1");
    }

    /** Our user, as GRANT wants it. */
    public String account() throws SQLException {
        String account = MysqlSql.strings(connection, "SELECT CURRENT_USER()").get(0);
        int at = account.lastIndexOf('@');
        return MysqlSql.identifier(account.substring(0, at)) + "@" + MysqlSql.identifier(account.substring(at + 1));
    }

    /** The privilege that shows InnoDB's transactions and tables. Reading INNODB_TRX to try it would age its cache. */
    public Privilege process() throws SQLException {
        boolean held = mayRun("SELECT 1 FROM information_schema.INNODB_CMP LIMIT 1");
        return new Privilege("PROCESS", "*.*", held, "GRANT PROCESS ON *.* TO " + account());
    }

    /** Roles and wildcards make grants hard to read, so this tries a statement that needs the privilege. */
    boolean mayRun(String statement) throws SQLException {
        try {
            MysqlSql.execute(connection, statement);
            return true;
        } catch (SQLException e) {
            if (MysqlErrors.isDenial(e)) {
                return false;
            }
            throw e;
        }
    }

    private List<MysqlTable> tables(String condition) throws SQLException {
        return MysqlSql.list(
                connection,
                TABLES + condition,
                (row, number) -> new MysqlTable(row.getString(1), row.getString(2), row.getString(3)));
    }

    private List<Relation> describe(List<MysqlTable> tables, String condition) throws SQLException {
        Map<List<String>, List<Column>> columns = byTable(
                COLUMNS.formatted(condition),
                (row, number) -> MysqlTypes.column(row.getString(3), row.getString(4), row.getBoolean(5)));
        Map<List<String>, List<String>> keys =
                byTable(PRIMARY_KEYS.formatted(condition), (row, number) -> row.getString(3));
        Map<List<String>, List<String>> periodEnds =
                byTable(PERIOD_ENDS.formatted(condition), (row, number) -> row.getString(3));
        List<Relation> relations = new ArrayList<>();
        for (MysqlTable table : tables) {
            List<String> id = List.of(table.schema(), table.name());
            List<Column> readable = columns.get(id);
            if (readable != null) {
                // A system-versioned table's key also has the end of its period, which present rows all share.
                List<String> periodEnd = periodEnds.getOrDefault(
                        id,
                        Column.names(readable).contains(HIDDEN_PERIOD_END) ? List.of() : List.of(HIDDEN_PERIOD_END));
                List<String> key = keys.getOrDefault(id, List.of()).stream()
                        .filter(part -> !periodEnd.contains(part))
                        .toList();
                Relation.Kind kind = table.isView() ? Relation.Kind.VIEW : Relation.Kind.TABLE;
                relations.add(new Relation(table.origin(), kind, readable, key, warnings(table)));
            }
        }
        return relations;
    }

    private <T> Map<List<String>, List<T>> byTable(String sql, RowMapper<T> mapper) throws SQLException {
        return MysqlSql.list(
                        connection,
                        sql,
                        (row, number) ->
                                Map.entry(List.of(row.getString(1), row.getString(2)), mapper.mapRow(row, number)))
                .stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }

    private static List<String> warnings(MysqlTable table) {
        return table.isView() || table.isInnoDb()
                ? List.of()
                : List.of("The table uses the engine " + table.engine()
                        + ", where a read may block writers and see their unfinished work. Prefer InnoDB.");
    }

    private static String unquoted(String part) {
        if (part.startsWith("`")) {
            return part.substring(1, part.length() - 1).replace("``", "`");
        }
        return part.startsWith("\"") ? part.substring(1, part.length() - 1) : part.strip();
    }
}
