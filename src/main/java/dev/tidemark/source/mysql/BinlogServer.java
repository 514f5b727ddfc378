package dev.tidemark.source.mysql;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Privilege;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** What a server tells of its binary log. A place in it is one number: that of the file, and then 32 bits of offset. */
public record BinlogServer(Connection connection) {
    /** MySQL shows that state for the whole of a commit, and one of the others while a replica is to confirm it. */
    private static final String COMMITTING = """
        SELECT ID FROM information_schema.PROCESSLIST
        WHERE ID <> CONNECTION_ID() AND (LOWER(STATE) REGEXP 'commit|semi-sync' OR LOWER(INFO) LIKE '%xa%commit%')
          AND COMMAND NOT LIKE 'Binlog Dump%' AND COALESCE(INFO, '') NOT LIKE '/* tidemark */%'""";

    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration PAUSE = Duration.ofMillis(2);
    private static final int ATTEMPTS = 3;
    private static final long OFFSET = 0xffffffffL;

    /**
     * Where an instant of the source lies in its log. The two places differ only if others were committing then.
     *
     * @param server tells this server's log from another's
     * @param seen the instant shows every transaction before this place
     * @param unseen it shows none from this place on
     */
    public record Bounds(String server, long seen, long unseen) {}

    /**
     * The end of the log.
     *
     * @param base the name of its files, without their numbers
     * @param written the databases that it is limited to; empty for all
     */
    public record End(String base, long place, List<String> written, List<String> ignored) {}

    public static long place(String file, long offset) {
        return (Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << Integer.SIZE) | Math.min(offset, OFFSET);
    }

    public static long fileOf(long place) {
        return place >>> Integer.SIZE;
    }

    public static long offsetOf(long place) {
        return place & OFFSET;
    }

    public boolean isMariadb() throws SQLException {
        return connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
    }

    public String identity() throws SQLException {
        return MysqlSql.strings(connection, isMariadb() ? "SELECT @@server_id" : "SELECT @@server_uuid")
                .get(0);
    }

    /** The GTIDs of all that the server has executed; empty if they are off. */
    public String gtids() throws SQLException {
        return MysqlSql.strings(
                        connection,
                        isMariadb()
                                ? "SELECT @@global.gtid_binlog_state"
                                : "SELECT IF(@@global.gtid_mode = 'ON', @@global.gtid_executed, '')")
                .get(0);
    }

    public End end() throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        boolean renamed =
                !isMariadb() && server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion() >= 802;
        return MysqlSql.list(connection, renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS", (row, number) -> {
                    String file = row.getString(1);
                    return new End(
                            file.substring(0, file.lastIndexOf('.')),
                            place(file, row.getLong(2)),
                            names(row.getString(3)),
                            names(row.getString(4)));
                })
                .stream()
                .findFirst()
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                        "LOG needs the binary log, which is off. Start the server with log_bin, or use COMPARE."));
    }

    /** The present end of the log, once every transaction before it can be seen. A commit is logged before it shows. */
    public Bounds settled() throws SQLException {
        Privilege process = new MysqlCatalog(connection).process();
        if (!process.held()) {
            throw ProblemCode.MISSING_PRIVILEGE.because(
                    "LOG must see the commits that are under way. Run " + process.grant() + ".");
        }
        long end = end().place();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Set<String> awaited = new HashSet<>(MysqlSql.strings(connection, COMMITTING));
        while (!awaited.isEmpty() || (isMariadb() && committed() < end)) {
            if (System.nanoTime() - deadline > 0) {
                throw ProblemCode.SOURCE_UNAVAILABLE.because(
                        "A commit in the source does not end, as when it waits for a replica. Try again.");
            }
            LockSupport.parkNanos(PAUSE.toNanos());
            awaited.retainAll(MysqlSql.strings(connection, COMMITTING));
        }
        return new Bounds(identity(), end, end);
    }

    /** Begins a transaction that sees one instant, without any lock. It tries for one at which nobody commits. */
    Bounds beginSnapshot() throws SQLException {
        for (int attempt = 1; ; attempt++) {
            Bounds before = settled();
            MysqlSql.execute(connection, MysqlSource.BEGIN_SNAPSHOT);
            long unseen = isMariadb() ? committed() : end().place();
            if (unseen == before.seen() || attempt == ATTEMPTS) {
                return new Bounds(before.server(), before.seen(), unseen);
            }
            MysqlSql.execute(connection, "ROLLBACK");
        }
    }

    /** MariaDB knows how far commits have come, and within a snapshot how far they had come for it. */
    private long committed() throws SQLException {
        Map<String, String> status = MysqlSql.map(connection, "SHOW STATUS LIKE 'binlog\\_snapshot\\_%'");
        return place(
                Objects.requireNonNull(status.get("Binlog_snapshot_file")),
                Long.parseLong(Objects.requireNonNull(status.get("Binlog_snapshot_position"))));
    }

    private static List<String> names(@Nullable String list) {
        return list == null || list.isEmpty() ? List.of() : List.of(list.split(","));
    }
}
