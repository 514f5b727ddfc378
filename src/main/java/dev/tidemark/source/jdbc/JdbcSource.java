package dev.tidemark.source.jdbc;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import dev.tidemark.source.SourceLimits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** A database behind a pool of connections. A subclass adds only what its own captures need. */
public class JdbcSource implements Source {
    private final String name;
    private final ConnectionSettings settings;
    private final SourceLimits limits;
    private final Dialect dialect;
    private final SourcePool pool;

    /** Work on a connection. */
    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    /** Begins a session's transaction. What it returns must close the session. */
    public interface Opening<T> {
        T begin(JdbcSession session) throws SQLException;
    }

    public JdbcSource(String name, ConnectionSettings settings, SourceLimits limits, Dialect dialect) {
        this.name = name;
        this.settings = settings;
        this.limits = limits;
        this.dialect = dialect;
        this.pool = new SourcePool(name, settings, limits, dialect);
    }

    /** The same source over the same pool, for a subclass that reads in another way. */
    protected JdbcSource(JdbcSource original) {
        name = original.name;
        settings = original.settings;
        limits = original.limits;
        dialect = original.dialect;
        pool = original.pool;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String vendor() {
        return dialect.vendor();
    }

    @Override
    public ConnectionSettings settings() {
        return settings;
    }

    public SourcePool dataSource() {
        return pool;
    }

    /** The failure as a problem, without the values that a server quotes in its messages. */
    public Problem translate(SQLException failure) {
        if (failure instanceof MissingTable) {
            return ProblemCode.INVALID_DEFINITION.because(
                    failure.getMessage() + " GET /api/v1/connections/" + name + "/tables lists what can be read.");
        }
        if (SourcePool.BUSY.equals(failure.getSQLState())) {
            return ProblemCode.TOO_MANY_RUNS.because("All connections to '" + name
                    + "' are in use. Try again shortly, or raise tidemark.connections." + name + ".pool-size.");
        }
        return dialect.translate(failure);
    }

    /** Runs {@code work} in auto-commit mode, and translates its failure. */
    public <T> T call(Work<T> work) {
        try (Connection connection = pool.getConnection()) {
            return work.run(connection);
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** As {@link #call}, for work that must see our role's privileges as they are now. */
    public <T> T callAsGranted(Work<T> work) {
        return call(work);
    }

    @Override
    public void ping() {
        clock();
    }

    @Override
    public Instant clock() {
        return call(dialect::clock);
    }

    @Override
    public List<Relation> tables() {
        return callAsGranted(dialect::tables);
    }

    @Override
    public Relation describe(Origin origin) {
        Origin exact = callAsGranted(connection -> dialect.find(connection, origin));
        try (JdbcSnapshot snapshot = snapshot(exact, new Cancellation())) {
            snapshot.tryOut();
            return snapshot.relation();
        }
    }

    @Override
    public List<Privilege> readPrivileges(Origin origin) {
        return callAsGranted(connection -> dialect.readPrivileges(connection, origin));
    }

    @Override
    public JdbcSnapshot snapshot(Origin origin, Cancellation cancellation) {
        return open(
                cancellation, session -> dialect.begin(session, List.of(origin)).get(0));
    }

    @Override
    public void close() {
        pool.close();
    }

    protected final <T> T open(Cancellation cancellation, Opening<T> opening) {
        return JdbcSession.open(this, cancellation, () -> {}, opening);
    }

    Dialect dialect() {
        return dialect;
    }

    public SourceLimits limits() {
        return limits;
    }
}
