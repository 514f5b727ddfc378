package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.jdbc.JdbcSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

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

    /** A statement finds columns by the names that they have now, whatever its snapshot shows. */
    private static final String ALTERED = """
        SELECT attrelid::regclass FROM pg_attribute
        WHERE attrelid = ?::int8::oid AND attnum > 0 AND NOT attisdropped
          AND (pg_identify_object_as_address('pg_class'::regclass, attrelid, attnum)).object_names[3] IS DISTINCT FROM attname
        LIMIT 1""";

    private record Bound(Located located, Relation relation) {}

    private SnapshotOpener() {}

    static List<PostgresSnapshot> open(JdbcSession session, List<Origin> origins, List<String> alsoLocked)
            throws SQLException {
        Connection connection = session.connection();
        List<Located> all = new ArrayList<>();
        for (Origin origin : origins) {
            all.add(new Finder(connection, false).find(origin));
        }
        connection.setAutoCommit(false);
        for (int attempt = 1; ; attempt++) {
            PostgresSql.execute(connection, BEGIN + locks(all, alsoLocked));
            List<Bound> bound = new ArrayList<>();
            for (Located located : all) {
                bound.add(describe(connection, located));
            }
            List<String> replaced =
                    all.stream().allMatch(SnapshotOpener::isLockable) ? List.of() : replaced(connection);
            if (replaced.isEmpty()) {
                findOperators(connection, bound.stream().flatMap(one -> one.relation().columns().stream()));
                return bound.stream()
                        .map(one -> new PostgresSnapshot(session, one.located(), one.relation()))
                        .toList();
            }
            if (attempt == ATTEMPTS) {
                throw stale(replaced);
            }
            connection.rollback();
        }
    }

    /** The exporting transaction holds its locks, so nothing was rewritten since it took the snapshot. */
    static PostgresSnapshot join(JdbcSession session, String exported, Located located, Relation relation)
            throws SQLException {
        Connection connection = session.connection();
        connection.setAutoCommit(false);
        PostgresSql.execute(
                connection,
                BEGIN + "; SET TRANSACTION SNAPSHOT " + PostgresSql.text(exported)
                        + locks(List.of(located), List.of()));
        findOperators(connection, relation.columns().stream());
        return new PostgresSnapshot(session, located, relation);
    }

    /** Begins a transaction that only keeps a snapshot for others, and gives that snapshot's name. */
    static String export(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        PostgresSql.execute(connection, BEGIN + "; SET LOCAL idle_in_transaction_session_timeout = 0");
        return PostgresSql.strings(connection, "SELECT pg_export_snapshot()").get(0);
    }

    static void adopt(Connection connection, String exported) throws SQLException {
        connection.setAutoCommit(false);
        try {
            PostgresSql.execute(connection, BEGIN + "; SET TRANSACTION SNAPSHOT " + PostgresSql.text(exported));
        } catch (SQLException e) {
            throw ProblemCode.SOURCE_UNAVAILABLE.because(
                    "The source has ended the snapshot that the tables share. Try again.");
        }
    }

    /** The snapshot is older than the locks, so what happened between them is looked for. */
    static PostgresSnapshot openAt(JdbcSession session, String exported, Origin origin, List<String> alsoLocked)
            throws SQLException {
        Connection connection = session.connection();
        Located located = new Finder(connection, false).find(origin);
        adopt(connection, exported);
        PostgresSql.execute(connection, "SELECT" + locks(List.of(located), alsoLocked));
        List<String> changed = replaced(connection);
        if (changed.isEmpty() && located instanceof Located.Table found) {
            changed = PostgresSql.strings(connection, ALTERED, found.table().oid());
        }
        if (!changed.isEmpty()) {
            throw stale(changed);
        }
        Bound bound = describe(connection, located);
        findOperators(connection, bound.relation().columns().stream());
        return new PostgresSnapshot(session, bound.located(), bound.relation());
    }

    /** The tables that this transaction has locked, and that were rewritten or replaced since its snapshot. */
    static List<String> replaced(Connection connection) throws SQLException {
        return PostgresSql.strings(connection, REPLACED);
    }

    static Problem stale(List<String> replaced) {
        return ProblemCode.SOURCE_UNAVAILABLE.because(
                "The tables " + replaced + " were rewritten or replaced as the read began. Try again.");
    }

    private static String locks(List<Located> all, List<String> alsoLocked) {
        List<String> locked = new ArrayList<>();
        StringBuilder planned = new StringBuilder();
        for (Located located : all) {
            if (isLockable(located)) {
                locked.add(located.from(List.of()));
            } else if (located instanceof Located.Table) {
                planned.append("; SELECT FROM ").append(located.from(List.of())).append(" LIMIT 0");
            }
        }
        locked.addAll(alsoLocked);
        return (locked.isEmpty() ? "" : "; LOCK " + String.join(", ", locked) + " IN ACCESS SHARE MODE") + planned;
    }

    private static Bound describe(Connection connection, Located located) throws SQLException {
        if (located instanceof Located.Table found) {
            PostgresCatalog.Described described = PostgresCatalog.describe(connection, found.table());
            return new Bound(new Located.Table(described.table(), found.lockable()), described.relation());
        }
        List<Column> columns =
                PostgresCatalog.resultColumns(connection, "SELECT * FROM " + located.from(List.of()) + " t LIMIT 0");
        Relation.Kind kind = located instanceof Located.Query ? Relation.Kind.QUERY : Relation.Kind.FUNCTION;
        return new Bound(located, new Relation(located.origin(), kind, columns, List.of(), List.of()));
    }

    private static void findOperators(Connection connection, Stream<Column> columns) throws SQLException {
        String[] offPath = columns.map(Column::sourceType)
                .filter(type -> type.contains("."))
                .toArray(String[]::new);
        if (offPath.length > 0) {
            PostgresSql.strings(connection, FIND_OPERATORS, (Object) offPath);
        }
    }

    private static boolean isLockable(Located located) {
        return located instanceof Located.Table table && table.lockable();
    }
}
