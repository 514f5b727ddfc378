package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Starts a snapshot that is not older than any rewrite of the tables it reads: such a snapshot would see them empty.
 * A table is locked first. What LOCK TABLE cannot reach is locked by planning a read of it, which also takes the
 * snapshot; that is then checked, and taken again if a rewrite came between.
 */
final class SnapshotOpener {
    private static final int ATTEMPTS = 3;

    /** With row security off, a policy that could hide rows is an error instead. */
    private static final String BEGIN =
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL row_security = off";

    /** pg_class is read with the snapshot, while the functions see the catalogue as it is now. */
    private static final String REPLACED = """
            SELECT now.identity
            FROM pg_locks l
            CROSS JOIN pg_identify_object('pg_class'::regclass, l.relation, 0) now
            LEFT JOIN pg_class c ON c.oid = l.relation
            WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND l.relation >= 16384 AND now.type <> 'index'
              AND (c.oid IS NULL OR quote_ident(c.relname) <> now.name OR c.relfilenode <> pg_relation_filenode(c.oid))""";

    /** Off the search path, an extension's type such as citext sorts by its own rules but compares as text. */
    private static final String FIND_OPERATORS = """
            SELECT set_config('search_path', concat_ws(', ', nullif(current_setting('search_path'), ''),
                                                       string_agg(DISTINCT quote_ident(schema), ', ')), true)
            FROM unnest(?::text[]) type, LATERAL (SELECT (parse_ident(type, false))[1]) name(schema)""";

    private SnapshotOpener() {}

    static PostgresSnapshot open(Session session, Origin origin, List<String> alsoLocked) {
        Connection connection = session.connection();
        try {
            Located located = new Finder(connection, false).find(origin);
            connection.setAutoCommit(false);
            for (int attempt = 1; ; attempt++) {
                PostgresSnapshot snapshot = begin(session, located, alsoLocked);
                List<String> replaced = isLockable(located) ? List.of() : replaced(connection);
                if (replaced.isEmpty()) {
                    findOperators(connection, snapshot.relation());
                    return snapshot;
                }
                if (attempt == ATTEMPTS) {
                    throw stale(replaced);
                }
                connection.rollback();
            }
        } catch (SQLException e) {
            throw session.translate(e);
        }
    }

    /** The tables that this transaction has locked, and that were rewritten or replaced since its snapshot. */
    static List<String> replaced(Connection connection) throws SQLException {
        return PostgresSql.list(connection, REPLACED, (row, number) -> row.getString(1));
    }

    static Problem stale(List<String> replaced) {
        return ProblemCode.SOURCE_UNAVAILABLE.because(
                "The tables " + replaced + " were rewritten or replaced as the read began. Try again.");
    }

    private static PostgresSnapshot begin(Session session, Located located, List<String> alsoLocked)
            throws SQLException {
        List<String> locked = new ArrayList<>(alsoLocked);
        if (isLockable(located)) {
            locked.add(0, located.from(List.of()));
        }
        String begin =
                locked.isEmpty() ? BEGIN : BEGIN + "; LOCK " + String.join(", ", locked) + " IN ACCESS SHARE MODE";
        if (located instanceof Located.Table found) {
            session.execute(
                    found.lockable()
                            ? begin
                            : begin + "; SELECT FROM " + found.table().sql() + " LIMIT 0");
            PostgresCatalog.Described described = PostgresCatalog.describe(session.connection(), found.table());
            return new PostgresSnapshot(
                    session, new Located.Table(described.table(), found.lockable()), described.relation());
        }
        session.execute(begin);
        List<Column> columns = PostgresCatalog.resultColumns(
                session.connection(), "SELECT * FROM " + located.from(List.of()) + " t LIMIT 0");
        Relation.Kind kind = located instanceof Located.Query ? Relation.Kind.QUERY : Relation.Kind.FUNCTION;
        return new PostgresSnapshot(
                session, located, new Relation(located.origin(), kind, columns, List.of(), List.of()));
    }

    private static void findOperators(Connection connection, Relation relation) throws SQLException {
        String[] offPath = relation.columns().stream()
                .map(Column::sourceType)
                .filter(type -> type.contains("."))
                .toArray(String[]::new);
        if (offPath.length > 0) {
            PostgresSql.list(connection, FIND_OPERATORS, (row, number) -> number, (Object) offPath);
        }
    }

    private static boolean isLockable(Located located) {
        return located instanceof Located.Table table && table.lockable();
    }
}
