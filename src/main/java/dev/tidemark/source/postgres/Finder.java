package dev.tidemark.source.postgres;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.jdbc.MissingTable;
import dev.tidemark.source.postgres.TypedName.Candidate;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import org.springframework.jdbc.core.RowMapper;

/** Finds origins by name. A name matches exactly, or else the one that differs only in case. */
final class Finder {
    private static final String TABLES = """
            SELECT c.oid, n.nspname, c.relname, format('%I.%I', n.nspname, c.relname) AS sql, c.relkind,
                   pg_table_is_visible(c.oid) AS visible, has_table_privilege(c.oid, 'SELECT') AS readable
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND c.relpersistence <> 't' AND\s""";

    /** Of a function's overloads, the one that takes the filters wins. */
    private static final String FUNCTIONS = """
            SELECT DISTINCT ON (n.nspname, p.proname) p.oid, n.nspname, p.proname,
                   format('%I.%I', n.nspname, p.proname) AS sql, pg_function_is_visible(p.oid) AS visible,
                   p.pronargs = 1 AND p.proargtypes[0] = 'jsonb'::regtype AS takes_filters
            FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
            WHERE p.prokind = 'f' AND {name}
              AND (p.pronargs = p.pronargdefaults OR p.pronargs = 1 AND p.proargtypes[0] = 'jsonb'::regtype)
            ORDER BY n.nspname, p.proname, takes_filters DESC""";

    private final Connection connection;
    private final boolean anyCase;

    /** @param anyCase false for a stored name, which must never come to mean another table */
    Finder(Connection connection, boolean anyCase) {
        this.connection = connection;
        this.anyCase = anyCase;
    }

    Located find(Origin origin) throws SQLException {
        if (origin instanceof Origin.Table table) {
            return table(table.name());
        }
        if (origin instanceof Origin.Query query) {
            return new Located.Query(origin, PostgresQueryText.statement(query.sql()));
        }
        if (origin instanceof Origin.Function function) {
            return function(function.name());
        }
        throw ProblemCode.INVALID_DEFINITION.because("A PostgreSQL connection reads a table, a query or a function.");
    }

    Located.Table table(String typed) throws SQLException {
        return search(new TypedName(typed), TABLES + "{name}", "c.relname", (row, number) -> {
                    PostgresTable table = PostgresCatalog.table(row);
                    boolean stored =
                            table.kind() == Relation.Kind.TABLE || table.kind() == Relation.Kind.PARTITIONED_TABLE;
                    Located.Table found = new Located.Table(table, stored && row.getBoolean("readable"));
                    return new Candidate<>(table.schema(), table.name(), row.getBoolean("visible"), found);
                })
                .orElseThrow(() -> new MissingTable(typed));
    }

    private Located.Function function(String typed) throws SQLException {
        TypedName name = new TypedName(typed.replaceFirst("(?i)\\(\\s*(jsonb)?\\s*\\)\\s*$", ""));
        return search(name, FUNCTIONS, "p.proname", (row, number) -> {
                    Located.Function found = new Located.Function(
                            row.getLong("oid"), row.getString("sql"), row.getBoolean("takes_filters"));
                    return new Candidate<>(
                            row.getString("nspname"), row.getString("proname"), row.getBoolean("visible"), found);
                })
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because("There is no function '" + typed
                        + "' that takes no argument or one jsonb. To pass other arguments, call it in a query."));
    }

    /** The exact name is looked up in an index; another case needs a scan of the catalogue. */
    private <T> Optional<T> search(TypedName name, String sql, String nameColumn, RowMapper<Candidate<T>> mapper)
            throws SQLException {
        // The subquery hides the names from the planner, which then keeps one plan for all.
        String exact = sql.replace("{name}", nameColumn + " = ANY ((SELECT ?::name[])::name[])");
        Optional<T> found =
                name.choose(PostgresSql.list(connection, exact, mapper, (Object) name.names()), String::equals);
        if (found.isPresent() || !anyCase) {
            return found;
        }
        // The server's lower() depends on its locale, so it only narrows by length, and Java compares.
        String similar = sql.replace("{name}", "length(" + nameColumn + "::text) = ANY (?)");
        int[] lengths = Arrays.stream(name.names())
                .mapToInt(one -> one.codePointCount(0, one.length()))
                .toArray();
        return name.choose(PostgresSql.list(connection, similar, mapper, (Object) lengths), String::equalsIgnoreCase);
    }
}
