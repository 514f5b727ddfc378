package dev.tidemark.source.mysql;

import dev.tidemark.problem.Problem;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.PinnedSource;
import dev.tidemark.source.Relation;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.jdbc.JdbcSession;
import dev.tidemark.source.jdbc.JdbcSource;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A MySQL or MariaDB server, with what its triggers and pointers ask of it. */
public final class MysqlSource extends JdbcSource {
    static final String BEGIN_SNAPSHOT = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";

    private static final String UNIQUE_KEYS = """
        SELECT INDEX_NAME, COALESCE(COLUMN_NAME, '') FROM information_schema.STATISTICS
        WHERE NON_UNIQUE = 0 AND %s ORDER BY INDEX_NAME, SEQ_IN_INDEX""";

    private final AtomicInteger grantsHash;

    /** No other connection can join a transaction's view, so a pinned source reads all tables on this one. */
    private final @Nullable JdbcSession pinned;

    /** Gives the pinned instant's place in the binary log, or fails with the reason why that is unknown. */
    private final @Nullable Supplier<BinlogServer.Bounds> pinnedBounds;

    MysqlSource(String name, ConnectionSettings settings, SourceLimits limits) {
        super(
                name,
                settings,
                limits,
                new MysqlDialect(
                        settings.url().startsWith("jdbc:mysql:") ? "mysql" : "mariadb",
                        new MysqlConnections(settings, limits),
                        new MysqlErrors(name)));
        grantsHash = new AtomicInteger();
        pinned = null;
        pinnedBounds = null;
    }

    private MysqlSource(MysqlSource original, JdbcSession pinned, Supplier<BinlogServer.Bounds> bounds) {
        super(original);
        this.grantsHash = original.grantsHash;
        this.pinned = pinned;
        this.pinnedBounds = bounds;
    }

    @Override
    public Optional<PinnedSource> pin() {
        return Optional.of(open(new Cancellation(), this::pin));
    }

    /** This source if it is pinned, and else a new instant of it. */
    public PinnedSource pinned(Cancellation cancellation) {
        JdbcSession session = pinned;
        return session == null
                ? open(cancellation, this::pin)
                : new PinnedSource(this, false, () -> !session.isAborted(), () -> {});
    }

    /** Only LOG needs the instant's place in the binary log, so a server without one can still be pinned. */
    private PinnedSource pin(JdbcSession session) throws SQLException {
        Supplier<BinlogServer.Bounds> bounds;
        try {
            BinlogServer.Bounds found = session.call(connection -> new BinlogServer(connection).beginSnapshot());
            bounds = () -> found;
        } catch (Problem unknown) {
            MysqlSql.execute(session.connection(), BEGIN_SNAPSHOT);
            bounds = () -> {
                throw unknown;
            };
        }
        return new PinnedSource(
                new MysqlSource(this, session, bounds), false, () -> !session.isAborted(), session.keep());
    }

    public boolean isPinned() {
        return pinned != null;
    }

    /** The place in the binary log of the pinned instant, or else of the present. */
    public BinlogServer.Bounds bounds() {
        return pinnedBounds == null
                ? callAsGranted(connection -> new BinlogServer(connection).settled())
                : pinnedBounds.get();
    }

    /** Prepares a connection for the binary log, and refuses a URL that cannot have one. */
    public BinlogStream binlog() {
        return call(connection -> BinlogStream.to(
                connection
                        .unwrap(org.mariadb.jdbc.Connection.class)
                        .getContext()
                        .getConf(),
                !MysqlSql.map(connection, "SHOW SESSION STATUS LIKE 'Ssl_cipher'")
                        .containsValue(""),
                limits()));
    }

    @Override
    public boolean isTransactional(Relation relation) {
        return !(relation.origin() instanceof Origin.Table named)
                || call(connection -> {
                    MysqlTable table = new MysqlCatalog(connection).find(named.name());
                    return table.isView() || table.isInnoDb();
                });
    }

    @Override
    public boolean hides(Origin.Table table) {
        return call(connection -> {
            try {
                return !new MysqlCatalog(connection).mayRun("SELECT 1 FROM " + table.name() + " LIMIT 0");
            } catch (SQLException e) {
                if ("42S02".equals(e.getSQLState())) {
                    return false;
                }
                throw e;
            }
        });
    }

    @Override
    public List<List<String>> uniqueKeys(Origin.Table table) {
        return call(connection -> {
            String sql = UNIQUE_KEYS.formatted(
                    new MysqlCatalog(connection).find(table.name()).asCondition());
            Map<String, List<String>> keys = new LinkedHashMap<>();
            MysqlSql.list(connection, sql, (row, number) -> Map.entry(row.getString(1), row.getString(2)))
                    .forEach(part -> keys.computeIfAbsent(part.getKey(), index -> new ArrayList<>())
                            .add(part.getValue()));
            return keys.values().stream()
                    .sorted(Comparator.comparingInt(List::size))
                    .toList();
        });
    }

    /**
     * A session keeps its privileges on the server and on its database as they were at its login, so a change of our
     * user's grants renews the pool.
     */
    @Override
    public <T> T callAsGranted(Work<T> work) {
        int hash =
                call(connection -> MysqlSql.strings(connection, "SHOW GRANTS")).hashCode();
        if (grantsHash.getAndSet(hash) != hash) {
            reconnect();
        }
        return call(work);
    }

    /** Replaces the pool's connections, each when it is idle. */
    public void reconnect() {
        dataSource().renew();
    }

    @Override
    public MysqlSnapshot snapshot(Origin origin, Cancellation cancellation) {
        return pinned == null
                ? (MysqlSnapshot) super.snapshot(origin, cancellation)
                : pinned.call(connection -> MysqlSnapshot.lock(pinned, origin));
    }
}
