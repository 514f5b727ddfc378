package dev.tidemark.source.postgres;

import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.ListedTable;
import dev.tidemark.source.Origin;
import dev.tidemark.source.PinnedSource;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.jdbc.JdbcSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL database, with what its triggers and pointers ask of it. */
public final class PostgresSource extends JdbcSource {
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

    /** The name of the exported snapshot that every read imports; null unless this source is pinned. */
    private final @Nullable String exported;

    /** @param certain false where it is the zone of the server's log, which initdb sets to the same */
    public record DefaultZone(String name, boolean certain) {}

    PostgresSource(String name, ConnectionSettings settings, SourceLimits limits) {
        super(
                name,
                settings,
                limits,
                new PostgresDialect(new PostgresConnections(settings, limits), new PostgresErrors(name)));
        exported = null;
    }

    private PostgresSource(PostgresSource original, String exported) {
        super(original);
        this.exported = exported;
    }

    /** The exporting transaction locks no table, so neither the number of tables nor waiting DDL matters to it. */
    @Override
    public Optional<PinnedSource> pin() {
        return Optional.of(open(
                new Cancellation(),
                session -> new PinnedSource(
                        new PostgresSource(this, SnapshotOpener.export(session.connection())),
                        true,
                        () -> true,
                        session.keep())));
    }

    public boolean isPinned() {
        return exported != null;
    }

    /** Runs {@code work} as of the pinned instant, where it can only read. Unless this is pinned, it is {@link #call}. */
    public <T> T callPinned(Work<T> work) {
        return call(connection -> {
            if (exported != null) {
                // The pool rolls the transaction back.
                SnapshotOpener.adopt(connection, exported);
            }
            return work.run(connection);
        });
    }

    @Override
    public List<ListedTable> listTables() {
        return call(PostgresListing::tables);
    }

    @Override
    public List<List<String>> uniqueKeys(Origin.Table table) {
        return call(connection -> PostgresListing.uniqueKeys(connection, table));
    }

    /** A connection outside the pool, for the log's reader, which the runs that fill the pool may be waiting for. */
    public Connection connectAside() throws SQLException {
        return new PostgresConnections(settings(), limits()).open();
    }

    public ReplicationStream connectForReplication() throws SQLException {
        return new PostgresConnections(settings(), limits()).openReplication();
    }

    /** The zone of a session that asks for none, in PostgreSQL's spelling. */
    public DefaultZone defaultZone() {
        return call(connection -> {
            List<String> zones = PostgresSql.strings(connection, ZONE_OF_DATABASE);
            if (zones.isEmpty()
                    && !PostgresSql.strings(connection, MAY_READ_FILES).isEmpty()) {
                zones = PostgresSql.strings(connection, ZONE_IN_FILES);
            }
            return zones.isEmpty()
                    ? new DefaultZone(
                            PostgresSql.strings(connection, "SHOW log_timezone").get(0), false)
                    : new DefaultZone(zones.get(0), true);
        });
    }

    /** The table or view that a user means by this name. */
    public PostgresTable table(String typed) {
        return call(connection -> new Finder(connection, true).table(typed).table());
    }

    @Override
    public PostgresSnapshot snapshot(Origin origin, Cancellation cancellation) {
        return snapshot(origin, List.of(), cancellation);
    }

    /** @param alsoLocked further tables, in SQL, to lock before the snapshot is taken; each needs SELECT */
    public PostgresSnapshot snapshot(Origin origin, List<String> alsoLocked, Cancellation cancellation) {
        return open(
                cancellation,
                session -> exported == null
                        ? SnapshotOpener.open(session, List.of(origin), alsoLocked)
                                .get(0)
                        : SnapshotOpener.openAt(session, exported, origin, alsoLocked));
    }
}
