package dev.tidemark.source.mysql;

import dev.tidemark.input.Moment;
import dev.tidemark.problem.Problem;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.JdbcSource;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.SourcePool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** One MySQL or MariaDB server. Every session of its pool runs in UTC, and waits a limited time for locks. */
public final class MysqlSource implements JdbcSource {
    private final String name;
    private final ConnectionSettings settings;
    private final SourcePool pool;
    private final MysqlErrors errors;
    private final AtomicInteger grantsHash = new AtomicInteger();

    /** Work on a connection. */
    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    MysqlSource(String name, ConnectionSettings settings, SourceLimits limits) {
        this.name = name;
        this.settings = settings;
        this.pool = new SourcePool(name, settings, limits, new Sessions(settings, limits));
        this.errors = new MysqlErrors(name);
    }

    @Override
    public String name() {
        return name;
    }

    /** As the URL says, which is known while the server is down. */
    @Override
    public String vendor() {
        return settings.url().startsWith("jdbc:mysql:") ? "mysql" : "mariadb";
    }

    @Override
    public ConnectionSettings settings() {
        return settings;
    }

    @Override
    public DataSource dataSource() {
        return pool;
    }

    @Override
    public Problem translate(SQLException failure) {
        return errors.translate(failure);
    }

    /** Runs {@code work} in auto-commit mode, and translates its failure. */
    public <T> T call(Work<T> work) {
        try (Connection connection = pool.getConnection()) {
            return work.run(connection);
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /**
     * As {@link #call}, for work that depends on privileges. A session keeps those on the server and on its database as
     * they were at its login, so a change of our user's grants renews the pool.
     */
    public <T> T callAsGranted(Work<T> work) {
        int hash =
                call(connection -> MysqlSql.strings(connection, "SHOW GRANTS")).hashCode();
        if (grantsHash.getAndSet(hash) != hash) {
            pool.renew();
        }
        return call(work);
    }

    @Override
    public void ping() {
        clock();
    }

    @Override
    public Instant clock() {
        String now = call(connection -> MysqlSql.strings(connection, "SELECT CAST(UTC_TIMESTAMP(6) AS CHAR)"))
                .get(0);
        return Moment.parse("The source's clock", now).instant(ZoneOffset.UTC);
    }

    @Override
    public List<Relation> tables() {
        return callAsGranted(connection -> new MysqlCatalog(connection).all());
    }

    @Override
    public Relation describe(Origin origin) {
        Origin exact = origin instanceof Origin.Table table
                ? callAsGranted(connection -> new MysqlCatalog(connection).find(table.name()))
                        .origin()
                : origin;
        try (Snapshot snapshot = snapshot(exact, new Cancellation())) {
            return snapshot.relation();
        }
    }

    @Override
    public List<Privilege> readPrivileges(Origin origin) {
        if (!(origin instanceof Origin.Table table)) {
            return List.of();
        }
        // The stored name is SQL already, and a table that our user may not read is not in its catalogue.
        return callAsGranted(connection -> {
            MysqlCatalog catalog = new MysqlCatalog(connection);
            Optional<MysqlTable> found = catalog.exactly(table.name());
            boolean held = found.isPresent()
                    && catalog.mayRun("SELECT 1 FROM " + found.get().sql() + " LIMIT 0");
            String grant = "GRANT SELECT ON " + table.name() + " TO " + catalog.account();
            return List.of(new Privilege("SELECT", table.name(), held, grant));
        });
    }

    @Override
    public MysqlSnapshot snapshot(Origin origin, Cancellation cancellation) {
        Session session;
        try {
            session = new Session(pool, errors, cancellation);
        } catch (SQLException e) {
            throw translate(e);
        }
        try {
            return new MysqlSnapshot(session, origin);
        } catch (SQLException e) {
            session.close();
            throw session.translate(e);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
