package dev.tidemark.capture.pointer.postgres;

import dev.tidemark.capture.pointer.dialect.SourceIdentity;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSql;
import dev.tidemark.source.postgres.PostgresTable;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables and sequences under the origin of an open snapshot. */
final class PostgresOriginTables {
    /**
     * What opening the snapshot has locked, with its partitions and all that views read. A column of a view or query is
     * taken to be theirs if it has the same name.
     */
    static final String TABLES = """
            WITH RECURSIVE under (oid) AS (
                SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384
                UNION
                SELECT below.oid FROM under, LATERAL (
                    SELECT inhrelid FROM pg_inherits WHERE inhparent = under.oid
                    UNION ALL
                    SELECT d.refobjid FROM pg_rewrite r
                    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
                    WHERE r.ev_class = under.oid AND d.refclassid = 'pg_class'::regclass) below (oid))
            """;

    /** A default depends on its sequence, while an identity's sequence depends on its column. */
    static final String SEQUENCES = TABLES + """
            SELECT DISTINCT s.seqrelid, s.seqrelid::regclass::text AS name, s.seqcache, s.seqincrement, s.seqcycle
            FROM under JOIN pg_attribute a ON a.attrelid = under.oid AND a.attname = ?
            JOIN pg_sequence s ON s.seqrelid IN (
                SELECT d.refobjid FROM pg_attrdef def
                JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = def.oid
                WHERE def.adrelid = a.attrelid AND def.adnum = a.attnum AND d.refclassid = 'pg_class'::regclass
                UNION ALL
                SELECT d.objid FROM pg_depend d
                WHERE d.classid = 'pg_class'::regclass AND d.refclassid = 'pg_class'::regclass
                  AND d.refobjid = a.attrelid AND d.refobjsubid = a.attnum)""";

    /** Partitions come and go by routine, so they do not count. */
    private static final String STORAGE = TABLES + """
            SELECT md5(string_agg(c.oid || ':' || c.relfilenode, ',' ORDER BY c.oid)),
                   has_function_privilege('pg_control_system()', 'EXECUTE')
                       AND has_function_privilege('pg_control_checkpoint()', 'EXECUTE')
            FROM under JOIN pg_class c ON c.oid = under.oid
            WHERE c.relkind IN ('r', 'p', 'm') AND (NOT c.relispartition OR c.oid = ?::bigint::oid)""";

    private static final String SERVER = """
            SELECT system_identifier || '/' || (SELECT oid FROM pg_database WHERE datname = current_database()), timeline_id
            FROM pg_control_system(), pg_control_checkpoint()""";

    /** A restart gives a sequence a new file, which any role may see. Its value needs a privilege. */
    private static final String COUNTERS = """
            SELECT c.oid || ':' || c.relfilenode,
                   CASE WHEN c.relpersistence = 'p' AND has_sequence_privilege(c.oid, 'SELECT, USAGE')
                        THEN pg_sequence_last_value(c.oid) END
            FROM (%s) s JOIN pg_class c ON c.oid = s.seqrelid WHERE s.seqincrement > 0""".formatted(SEQUENCES);

    private record Storage(@Nullable String files, boolean serverVisible) {}

    private record Server(@Nullable String database, String timeline) {}

    private record Counter(@Nullable String file, @Nullable BigDecimal value) {}

    private PostgresOriginTables() {}

    static SourceIdentity identity(PostgresSnapshot snapshot, @Nullable String counted) throws SQLException {
        Connection connection = snapshot.connection();
        long table = snapshot.table().map(PostgresTable::oid).orElse(0L);
        Storage storage = PostgresSql.list(
                        connection, STORAGE, (row, n) -> new Storage(row.getString(1), row.getBoolean(2)), table)
                .get(0);
        Server server = storage.serverVisible()
                ? PostgresSql.list(connection, SERVER, (row, n) -> new Server(row.getString(1), row.getString(2)))
                        .get(0)
                : new Server(null, "");
        List<Counter> counters = counted == null
                ? List.of()
                : PostgresSql.list(
                        connection, COUNTERS, (row, n) -> new Counter(row.getString(1), row.getBigDecimal(2)), counted);
        Counter counter = counters.size() == 1 ? counters.get(0) : new Counter(null, null);
        return new SourceIdentity(
                server.database(), server.timeline() + "/" + storage.files(), counter.file(), counter.value());
    }
}
