package dev.tidemark.sink.iceberg.lake;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.http.Caller;
import dev.tidemark.problem.Failures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/**
 * What the state database knows of each Iceberg table: whose rows it has, its metadata as last seen, and which instance
 * is working on it. That lease only saves double work. The catalog's conditional swap is what keeps a table right.
 */
@Component
public class TableRegistry implements DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(TableRegistry.class);
    private static final Duration LEASE = Duration.ofSeconds(20);
    private static final String ROW = " WHERE connection = ? AND namespace = ? AND name = ?";

    private final JdbcClient state;
    private final Set<UUID> held = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService renewals =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("iceberg-lease-"));

    /** A table that a target has written. */
    public record Registered(String namespace, String name, String entity, String subscriber, boolean replicated) {
        /** The subscriber of a replicated table is its replication. */
        public boolean isSeenBy(Caller caller) {
            return replicated ? caller.replications().test(subscriber) : caller.sees(entity, subscriber);
        }
    }

    /** The right to work on some tables. */
    public interface Lease extends AutoCloseable {
        @Override
        void close();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    TableRegistry(JdbcClient state) {
        this.state = state;
        long pause = LEASE.toSeconds() / 4;
        renewals.scheduleWithFixedDelay(this::renew, pause, pause, TimeUnit.SECONDS);
    }

    /** Empty while somebody else works on one of the tables. */
    public Optional<Lease> tryLease(Lake lake, Collection<TableIdentifier> tables) {
        UUID holder = UUID.randomUUID();
        Lease lease = () -> {
            held.remove(holder);
            state.sql("UPDATE lake_table SET holder = NULL WHERE holder = ?")
                    .param(holder)
                    .update();
        };
        for (TableIdentifier table : tables) {
            int taken = state.sql("""
                    INSERT INTO lake_table AS t (connection, namespace, name, holder, held_until)
                    VALUES (?, ?, ?, ?, now() + ?::interval)
                    ON CONFLICT (connection, namespace, name) DO UPDATE
                    SET holder = excluded.holder, held_until = excluded.held_until
                    WHERE t.holder IS NULL OR t.held_until < now()
                    """)
                    .params(key(lake.name(), table))
                    .params(holder, LEASE.toString())
                    .update();
            if (taken == 0) {
                lease.close();
                return Optional.empty();
            }
        }
        held.add(holder);
        return Optional.of(lease);
    }

    public void saw(Lake lake, TableIdentifier table, SubscriptionId owner, String metadataLocation) {
        state.sql("""
UPDATE lake_table SET entity = ?, subscriber = ?, metadata_location = ?, replicated = EXISTS (
    SELECT FROM target t JOIN subscription s ON s.id = t.subscription_id
    WHERE s.entity = ? AND s.subscriber = ? AND t.grouped)
""" + ROW)
                .params(owner.entity(), owner.subscriber(), metadataLocation, owner.entity(), owner.subscriber())
                .params(key(lake.name(), table))
                .update();
    }

    public Optional<String> metadataLocation(String connection, TableIdentifier table) {
        return state.sql("SELECT metadata_location FROM lake_table" + ROW + " AND metadata_location IS NOT NULL")
                .params(key(connection, table))
                .query(String.class)
                .optional();
    }

    public List<Registered> tables(Lake lake) {
        return state.sql(
                        "SELECT * FROM lake_table WHERE connection = ? AND entity IS NOT NULL ORDER BY namespace, name")
                .param(lake.name())
                .query(Registered.class)
                .list();
    }

    /** Takes the table out of the state database's catalog if its folder has been removed from a lake that is still there. */
    public boolean forgetIfRemoved(Lake lake, TableIdentifier table) {
        String metadata = metadataLocation(lake.name(), table).orElse(null);
        if (metadata == null || !(lake.catalog() instanceof StateCatalog)) {
            return false;
        }
        String folder = metadata.substring(0, metadata.lastIndexOf("/metadata/") + 1);
        // A volume that is not mounted lacks the signs too.
        if (lake.io().listPrefix(folder).iterator().hasNext()
                || !lake.io().listPrefix(lake.signsLocation(table)).iterator().hasNext()) {
            return false;
        }
        ((StateCatalog) lake.catalog()).forget(table);
        return true;
    }

    @Override
    public void destroy() {
        renewals.shutdownNow();
    }

    private void renew() {
        try {
            for (UUID holder : held) {
                state.sql("UPDATE lake_table SET held_until = now() + ?::interval WHERE holder = ?")
                        .params(LEASE.toString(), holder)
                        .update();
            }
        } catch (DataAccessException e) {
            LOG.warn(
                    "Could not renew the leases of Iceberg tables: {}",
                    Failures.explain(e).detail());
        }
    }

    private static List<String> key(String connection, TableIdentifier table) {
        return List.of(connection, table.namespace().toString(), table.name());
    }
}
