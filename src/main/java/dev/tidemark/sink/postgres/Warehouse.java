package dev.tidemark.sink.postgres;

import dev.tidemark.http.Page;
import dev.tidemark.sink.Ancestry;
import dev.tidemark.sink.TargetSettings;
import dev.tidemark.source.jdbc.JdbcSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One target database. */
public final class Warehouse {
    /**
     * The name tells the pointer guard that this session writes. Each statement must see what was committed while it
     * waited for a lock. The idle limit frees the locks of a frozen instance. A run is confirmed behind its commit, so
     * that must have reached the disk.
     */
    private static final String BEGIN = """
            SET LOCAL application_name = 'tidemark-target';
            SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ WRITE;
            SET LOCAL lock_timeout = %d;
            SET LOCAL idle_in_transaction_session_timeout = '5min';
            SET LOCAL work_mem = '64MB';
            SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'
            """;

    private final JdbcSource source;
    private final TargetSettings settings;
    private final Ancestry ancestry;
    private final Clock clock;

    Warehouse(JdbcSource source, TargetSettings settings, Ancestry ancestry, Clock clock) {
        this.source = source;
        this.settings = settings;
        this.ancestry = ancestry;
        this.clock = clock;
    }

    TargetSettings settings() {
        return settings;
    }

    /** The installation that writes. */
    Ancestry ancestry() {
        return ancestry;
    }

    Instant now() {
        return clock.instant();
    }

    public String name() {
        return source.name();
    }

    /** Commits all of the work or none of it. */
    public <T> T transaction(Function<WarehouseSession, T> work) {
        // The pool rolls back what has not been committed.
        try (Connection connection = source.dataSource().getConnection()) {
            connection.setAutoCommit(false);
            WarehouseSession session = new WarehouseSession(connection, this);
            session.execute(BEGIN.formatted(settings.lockTimeout().toMillis()));
            T result = work.apply(session);
            connection.commit();
            return result;
        } catch (SQLException e) {
            throw TargetErrors.explain(name(), e);
        }
    }

    public void run(Consumer<WarehouseSession> work) {
        transaction(session -> {
            work.accept(session);
            return true;
        });
    }

    /** One page of the listings' rows, with each value spelt as in a run. */
    public Page<ListedRow> page(List<Listing> listings, @Nullable String after, int limit) {
        return new Pager(source, limit).read(listings, after);
    }
}
