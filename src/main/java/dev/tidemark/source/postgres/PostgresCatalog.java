package dev.tidemark.source.postgres;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Relation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Field;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.Tuple;

/** Reads columns and keys from the catalogue. */
final class PostgresCatalog {
    /**
     * What is left of each {@code a.atttypid} under its domains and one array. OFFSET 0 keeps each step an index
     * lookup; a join would hash all of pg_type.
     */
    private static final String BASE_TYPE = """
            CROSS JOIN LATERAL (
                WITH RECURSIVE walk(type, modifier, is_array, depth) AS (
                    SELECT a.atttypid, a.atttypmod, false, 0
                    UNION ALL
                    SELECT CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
                           CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE w.modifier END,
                           w.is_array OR t.typtype <> 'd', w.depth + 1
                    FROM walk w, LATERAL (SELECT * FROM pg_type WHERE oid = w.type OFFSET 0) t
                    WHERE t.typtype = 'd' OR (NOT w.is_array AND t.typinput = 'array_in'::regproc))
                SELECT type, modifier, is_array, format_type(type, modifier) AS spelling
                FROM walk ORDER BY depth DESC LIMIT 1) base
            """;

    /** A NOT NULL that is NOT VALID sets attnotnull, although older rows may hold NULL. */
    private static final String TABLE_COLUMNS = """
            SELECT c.oid, n.nspname, c.relname, format('%I.%I', n.nspname, c.relname) AS sql, c.relkind,
                   c.relpersistence = 'u' AS unlogged, c.relkind = 'r' AND c.relhassubclass AS inherited,
                   a.attname, NOT a.attnotnull OR EXISTS (
                       SELECT FROM pg_constraint k
                       WHERE k.conrelid = c.oid AND k.contype = 'n' AND NOT k.convalidated AND k.conkey[1] = a.attnum
                   ) AS nullable,
                   has_column_privilege(c.oid, a.attnum, 'SELECT') AS readable,
                   (SELECT array_position(i.indkey[0:i.indnkeyatts - 1], a.attnum)
                    FROM pg_index i WHERE i.indrelid = c.oid AND i.indisprimary) AS key_position,
                   base.*
            FROM pg_class c
            JOIN pg_namespace n ON n.oid = c.relnamespace
            JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
            """ + BASE_TYPE;

    /** The subquery hides the table from the planner, which then keeps one plan for all. */
    private static final String ONE_TABLE =
            TABLE_COLUMNS + "WHERE c.oid = (SELECT ?::text::regclass::oid) ORDER BY a.attnum";

    private static final String ALL_TABLES = TABLE_COLUMNS + """
            WHERE c.oid IN (
                SELECT t.oid FROM pg_class t JOIN pg_namespace s ON s.oid = t.relnamespace
                WHERE t.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT t.relispartition
                  AND s.nspname !~ '^(pg_|information_schema$|tidemark_capture$)'
                  AND has_schema_privilege(s.oid, 'USAGE') AND has_any_column_privilege(t.oid, 'SELECT')
                ORDER BY s.nspname, t.relname LIMIT 10000)
            ORDER BY n.nspname, c.relname, a.attnum""";

    private static final String RESULT_COLUMNS = """
            SELECT a.attname, true AS nullable, base.*
            FROM unnest(?::text[], ?::int8[]::oid[], ?::int4[]) WITH ORDINALITY a(attname, atttypid, atttypmod, attnum)
            """ + BASE_TYPE + "ORDER BY a.attnum";

    private PostgresCatalog() {}

    record Described(PostgresTable table, Relation relation) {}

    private record Attribute(
            PostgresTable table,
            boolean unlogged,
            boolean inherited,
            Column column,
            boolean readable,
            int keyPosition) {}

    static List<Relation> tables(Connection connection) throws SQLException {
        return PostgresSql.list(connection, ALL_TABLES, PostgresCatalog::attribute).stream()
                .collect(Collectors.groupingBy(Attribute::table, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(PostgresCatalog::relation)
                .toList();
    }

    static Described describe(Connection connection, PostgresTable table) throws SQLException {
        List<Attribute> attributes = PostgresSql.list(connection, ONE_TABLE, PostgresCatalog::attribute, table.sql());
        if (attributes.isEmpty()) {
            throw ProblemCode.INVALID_DEFINITION.because(table.sql() + " has no columns, so there is nothing to read.");
        }
        return new Described(attributes.get(0).table(), relation(attributes));
    }

    /** The columns of a statement that returns no rows. */
    static List<Column> resultColumns(Connection connection, String select) throws SQLException {
        List<Field> fields = fields(connection, select);
        Set<String> names = new LinkedHashSet<>();
        for (Field field : fields) {
            if (!names.add(field.getColumnLabel())) {
                throw ProblemCode.INVALID_DEFINITION.because("The result has two columns named '"
                        + field.getColumnLabel() + "'. Give each its own name with AS.");
            }
        }
        if (names.isEmpty()) {
            throw ProblemCode.INVALID_DEFINITION.because("The result has no columns. Select at least one.");
        }
        return PostgresSql.list(
                connection,
                RESULT_COLUMNS,
                (row, number) -> column(row),
                names.toArray(String[]::new),
                fields.stream()
                        .mapToLong(field -> Integer.toUnsignedLong(field.getOID()))
                        .toArray(),
                fields.stream().mapToInt(Field::getMod).toArray());
    }

    static PostgresTable table(ResultSet row) throws SQLException {
        Relation.Kind kind = switch (row.getString("relkind")) {
            case "p" -> Relation.Kind.PARTITIONED_TABLE;
            case "f" -> Relation.Kind.FOREIGN_TABLE;
            case "v" -> Relation.Kind.VIEW;
            case "m" -> Relation.Kind.MATERIALIZED_VIEW;
            default -> Relation.Kind.TABLE;
        };
        return new PostgresTable(
                row.getLong("oid"), row.getString("nspname"), row.getString("relname"), row.getString("sql"), kind);
    }

    /** JDBC's metadata hides a type's modifier, so this asks one level below. */
    static List<Field> fields(Connection connection, String select) throws SQLException {
        QueryExecutor executor = connection.unwrap(BaseConnection.class).getQueryExecutor();
        List<Field> found = new ArrayList<>();
        ResultHandlerBase handler = new ResultHandlerBase() {
            @Override
            public void handleResultRows(Query query, Field[] fields, List<Tuple> rows, @Nullable ResultCursor cursor) {
                found.addAll(List.of(fields));
            }

            @Override
            public void handleWarning(SQLWarning warning) {
                // Says nothing about the columns.
            }
        };
        executor.execute(
                executor.createQuery(select, false, false).query, null, handler, 0, 0, QueryExecutor.QUERY_ONESHOT);
        return found;
    }

    private static Attribute attribute(ResultSet row, int number) throws SQLException {
        return new Attribute(
                table(row),
                row.getBoolean("unlogged"),
                row.getBoolean("inherited"),
                column(row),
                row.getBoolean("readable"),
                row.getInt("key_position"));
    }

    private static Column column(ResultSet row) throws SQLException {
        return PostgresTypes.column(
                row.getString("attname"),
                row.getLong("type"),
                row.getInt("modifier"),
                row.getBoolean("is_array"),
                row.getString("spelling"),
                row.getBoolean("nullable"));
    }

    private static Relation relation(List<Attribute> attributes) {
        Attribute first = attributes.get(0);
        String name = first.table().sql();
        List<Column> columns = attributes.stream()
                .filter(Attribute::readable)
                .map(Attribute::column)
                .toList();
        List<String> hidden = attributes.stream()
                .filter(attribute -> !attribute.readable())
                .map(attribute -> attribute.column().name())
                .toList();
        List<String> key = attributes.stream()
                .filter(attribute -> attribute.keyPosition() > 0)
                .sorted(Comparator.comparingInt(Attribute::keyPosition))
                .map(attribute -> attribute.column().name())
                .toList();
        List<String> warnings = new ArrayList<>();
        if (!hidden.isEmpty()) {
            warnings.add("The columns " + hidden + " are left out: the role may not read them.");
        }
        if (first.unlogged()) {
            warnings.add(name + " is unlogged: a crash empties it, and only COMPARE and RECONCILE notice that.");
        }
        if (first.inherited()) {
            warnings.add("Tables that inherit from " + name + " are read with it. Its key must be unique in all.");
        }
        return new Relation(
                first.table().origin(),
                first.table().kind(),
                columns,
                Collections.disjoint(key, hidden) ? key : List.of(),
                warnings);
    }
}
