package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.JdbcSource;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.SourcePool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import javax.sql.DataSource;

/** One PostgreSQL database. Every session of its pool runs in UTC with ISO dates, and waits a limited time for locks. */
public final class PostgresSource implements JdbcSource {
    /**
     * The driver always sends the JVM's zone, which hides the server's own. So look where that is set, most specific
     * first. Only a privileged role sees the configuration files.
     */
    private static final String ZONE_OF_DATABASE = """
            SELECT substr(setting, strpos(setting, '=') + 1)
            FROM pg_db_role_setting, unnest(setconfig) setting
            WHERE setrole = 0 AND setting ILIKE 'timezone=%'
              AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
            ORDER BY setdatabase DESC""";

    private static final String MAY_READ_FILES = """
            SELECT 1 WHERE has_table_privilege('pg_file_settings', 'SELECT')
                       AND has_function_privilege('pg_show_all_file_settings()', 'EXECUTE')""";
    private static final String ZONE_IN_FILES =
            "SELECT setting FROM pg_file_settings WHERE lower(name) = 'timezone' ORDER BY seqno DESC";

    private final String name;
    private final ConnectionSettings settings;
    private final SourceLimits limits;
    private final SourcePool pool;
    private final PostgresErrors errors;

    /** Work on a connection. */
    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    /** @param certain false where it is the zone of the server's log, which initdb sets to the same */
    public record DefaultZone(String name, boolean certain) {}

    PostgresSource(String name, ConnectionSettings settings, SourceLimits limits) {
        this.name = name;
        this.settings = settings;
        this.limits = limits;
        this.pool = new SourcePool(name, settings, limits, new Sessions(settings, limits));
        this.errors = new PostgresErrors(name);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String vendor() {
        return "postgresql";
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

    @Override
    public void ping() {
        clock();
    }

    @Override
    public Instant clock() {
        return call(connection -> PostgresSql.list(
                        connection, "SELECT clock_timestamp()", (row, number) -> row.getObject(1, OffsetDateTime.class))
                .get(0)
                .toInstant());
    }

    /** The zone of a session that asks for none, in PostgreSQL's spelling. */
    public DefaultZone defaultZone() {
        return call(connection -> {
            List<String> zones = strings(connection, ZONE_OF_DATABASE);
            if (zones.isEmpty() && !strings(connection, MAY_READ_FILES).isEmpty()) {
                zones = strings(connection, ZONE_IN_FILES);
            }
            return zones.isEmpty()
                    ? new DefaultZone(strings(connection, "SHOW log_timezone").get(0), false)
                    : new DefaultZone(zones.get(0), true);
        });
    }

    @Override
    public List<Relation> tables() {
        return call(PostgresCatalog::tables);
    }

    /** The table or view that a user means by this name. */
    public PostgresTable table(String typed) {
        return call(connection -> new Finder(connection, true).table(typed).table());
    }

    /** For definitions: it also tries a query or function out. A run takes the relation from its snapshot. */
    @Override
    public Relation describe(Origin origin) {
        Origin exact =
                call(connection -> new Finder(connection, true).find(origin).origin());
        try (PostgresSnapshot snapshot = snapshot(exact, new Cancellation())) {
            snapshot.tryOut();
            return snapshot.relation();
        }
    }

    @Override
    public List<Privilege> readPrivileges(Origin origin) {
        return call(connection -> ReadPrivileges.of(connection, new Finder(connection, true).find(origin)));
    }

    @Override
    public PostgresSnapshot snapshot(Origin origin, Cancellation cancellation) {
        return snapshot(origin, List.of(), cancellation);
    }

    /** @param alsoLocked further tables, in SQL, to lock before the snapshot is taken; each needs SELECT */
    public PostgresSnapshot snapshot(Origin origin, List<String> alsoLocked, Cancellation cancellation) {
        Session session = Session.borrow(pool, errors, limits, cancellation);
        try {
            return SnapshotOpener.open(session, origin, alsoLocked);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public void close() {
        pool.close();
    }

    private static List<String> strings(Connection connection, String sql) throws SQLException {
        return PostgresSql.list(connection, sql, (row, number) -> row.getString(1));
    }
}
