package dev.tidemark.source.postgres;

import dev.tidemark.rows.Column;
import dev.tidemark.source.Dependencies;
import dev.tidemark.source.Dependencies.Dependency;
import dev.tidemark.source.Lineage;
import dev.tidemark.source.Lineage.ColumnId;
import dev.tidemark.source.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.postgresql.core.Field;

/** Identifies a column by its table's oid and its attnum, which the server reports for every column that is not computed. */
final class PostgresLineage {
    /** A restored dump may get the same oids with other attnums, but not in the same database of the same cluster. */
    private static final String DATABASE = """
            SELECT system_identifier || '/' || d.oid
            FROM pg_control_system(), pg_database d WHERE datname = current_database()""";

    private static final String RELATIONS = """
            SELECT c.oid, format('%I.%I', n.nspname, c.relname) AS name,
                   coalesce(pg_get_viewdef(r.ev_class), '') AS text, coalesce(r.ev_action::text, '') AS tree, a.*
            FROM pg_class c
            JOIN pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN pg_rewrite r ON r.ev_class = c.oid AND r.rulename = '_RETURN'
            CROSS JOIN LATERAL (
                SELECT array_agg(attname::text ORDER BY attnum) AS names, array_agg(attnum::int ORDER BY attnum) AS numbers
                FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) a
            WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND c.oid >= 16384 AND a.names IS NOT NULL
              AND lower(c.relname) = ANY (?) AND (lower(n.nspname) = ANY (?) OR pg_table_is_visible(c.oid))""";

    /** An extension's functions read no table of the user's, and change with its upgrades. */
    private static final String FUNCTIONS = """
            SELECT p.oid::regprocedure::text, pg_get_functiondef(p.oid)
            FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
            WHERE p.prokind = 'f' AND p.oid >= 16384
              AND lower(p.proname) = ANY (?) AND (lower(n.nspname) = ANY (?) OR pg_function_is_visible(p.oid))
              AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (p.tableoid, p.oid, 'e'))""";

    /** It reads the parsed expression, since pg_depend records these columns differently before version 15. */
    private static final String GENERATED = """
            SELECT adrelid, adnum, input[1]::int
            FROM pg_attrdef, regexp_matches(adbin::text, ':varattno ([0-9]+)', 'g') input
            WHERE adrelid = ANY (?::oid[])""";

    /** @param tree a view's parsed query, which refers to columns by number and so outlasts their renaming */
    private record Found(long oid, Dependency relation, String tree, List<Integer> numbers) {}

    private final Connection connection;
    private final String database;
    private final Map<Long, Found> relations = new TreeMap<>();
    private final Set<String> tableOids = new TreeSet<>();
    private boolean callsFunctions;

    private PostgresLineage(Connection connection) throws SQLException {
        this.connection = connection;
        database = PostgresSql.list(connection, DATABASE, (row, number) -> row.getString(1))
                .get(0);
    }

    /** @param from the origin as a FROM item */
    static Lineage read(Connection connection, Relation relation, String from) throws SQLException {
        PostgresLineage reader = new PostgresLineage(connection);
        List<String> names = Column.names(relation.columns());
        if (relation.kind() == Relation.Kind.TABLE || relation.kind() == Relation.Kind.PARTITIONED_TABLE) {
            Map<String, ColumnId> ids = reader.ids(names, from, "");
            return new Lineage(names, ids, Map.of(), reader.generatedFrom(ids), null, true);
        }
        Dependencies dependencies = Dependencies.of(from, reader::named);
        // A function finds columns by name each time it runs, so no tree tells what it reads.
        String trees = Dependencies.digest(List.of(
                reader.relations.values().stream().map(Found::tree).toList(),
                reader.callsFunctions ? dependencies.digest() : ""));
        Map<String, ColumnId> ids = reader.ids(names, from, trees);
        return new Lineage(
                names, ids, reader.inputs(dependencies), reader.generatedFrom(ids), dependencies.digest(), false);
    }

    /** A view keeps its oid when it is replaced, so its columns keep their identity only while all {@code trees} do. */
    private Map<String, ColumnId> ids(List<String> names, String from, String trees) throws SQLException {
        String list = names.stream().map(PostgresSql::identifier).collect(Collectors.joining(", "));
        Map<String, ColumnId> ids = new TreeMap<>();
        for (Field field : PostgresCatalog.fields(connection, "SELECT " + list + " FROM " + from + " t LIMIT 0")) {
            long oid = Integer.toUnsignedLong(field.getTableOid());
            Found found = relations.get(oid);
            boolean stored = found != null && found.tree().isEmpty();
            if (oid != 0 && field.getPositionInTable() > 0) {
                ids.put(field.getColumnLabel(), id(oid, stored ? "" : trees, field.getPositionInTable()));
                tableOids.add(Long.toString(oid));
            }
        }
        return ids;
    }

    private Map<String, List<String>> generatedFrom(Map<String, ColumnId> ids) throws SQLException {
        Set<Map.Entry<ColumnId, ColumnId>> reads = Set.copyOf(PostgresSql.list(
                connection,
                GENERATED,
                (row, number) ->
                        Map.entry(id(row.getLong(1), "", row.getInt(2)), id(row.getLong(1), "", row.getInt(3))),
                "{" + String.join(",", tableOids) + "}"));
        Map<String, List<String>> generated = new TreeMap<>();
        reads.stream().map(Map.Entry::getKey).distinct().forEach(column -> {
            List<String> inputs = namesOf(ids, input -> reads.contains(Map.entry(column, input)));
            namesOf(ids, column::equals).forEach(name -> generated.put(name, inputs));
        });
        return generated;
    }

    private static List<String> namesOf(Map<String, ColumnId> ids, Predicate<ColumnId> test) {
        return ids.keySet().stream().filter(name -> test.test(ids.get(name))).toList();
    }

    private Map<String, ColumnId> inputs(Dependencies dependencies) {
        Map<String, ColumnId> inputs = new TreeMap<>();
        for (Found found : relations.values()) {
            List<String> columns = found.relation().columns();
            for (int i = 0; i < columns.size(); i++) {
                if (dependencies.mentions(columns.get(i))) {
                    inputs.put(
                            found.relation().name() + "." + columns.get(i),
                            id(found.oid(), "", found.numbers().get(i)));
                }
            }
        }
        return inputs;
    }

    private ColumnId id(long oid, String version, int number) {
        return new ColumnId(database + "/" + oid + "/" + version, number);
    }

    private List<Dependency> named(Set<String> words) throws SQLException {
        String[] names = words.toArray(String[]::new);
        List<Dependency> found = new ArrayList<>(PostgresSql.list(
                connection,
                FUNCTIONS,
                (row, number) -> new Dependency(row.getString(1), row.getString(2), List.of()),
                names,
                names));
        callsFunctions |= !found.isEmpty();
        for (Found one : PostgresSql.list(
                connection,
                RELATIONS,
                (row, number) -> new Found(
                        row.getLong("oid"),
                        new Dependency(row.getString("name"), row.getString("text"), List.of((String[])
                                row.getArray("names").getArray())),
                        row.getString("tree"),
                        List.of((Integer[]) row.getArray("numbers").getArray())),
                names,
                names)) {
            relations.put(one.oid(), one);
            found.add(one.relation());
        }
        return found;
    }
}
