package dev.tidemark.sink.postgres;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import dev.tidemark.engine.scheduling.RecurringWork;
import dev.tidemark.sink.KeyedExecutor;
import dev.tidemark.sink.TargetSettings;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Renews this installation's {@link SignsOfLife}. It has its own threads, so that no long load looks like a silence. */
@Component
public class WarehouseHeartbeat implements DisposableBean {
    private static final int CONNECTIONS_AT_ONCE = 8;

    private final Warehouses warehouses;
    private final List<Owner> owners;
    private final KeyedExecutor<String> beats =
            new KeyedExecutor<>("target-heartbeat", CONNECTIONS_AT_ONCE, this::beat);

    /** A Spring bean that knows tables which this installation uses. */
    public interface Owner {
        List<Owned> owned();
    }

    public record Owned(String connection, TableName table) {}

    WarehouseHeartbeat(Warehouses warehouses, List<Owner> owners) {
        this.warehouses = warehouses;
        this.owners = owners;
    }

    @Bean
    RecurringTask<Void> targetHeartbeatTask(TargetSettings settings) {
        return RecurringWork.task("target-heartbeat", settings.takeoverAfter().dividedBy(8), this::beatAll);
    }

    /** Does not wait, so that a target which is down delays no other. */
    public void beatAll() {
        owned().map(Owned::connection).distinct().filter(warehouses::has).forEach(beats::request);
    }

    @Override
    public void destroy() {
        beats.close();
    }

    private boolean beat(String connection) {
        Map<String, List<String>> bySchema = owned().filter(
                        owned -> owned.connection().equals(connection))
                .map(Owned::table)
                .distinct()
                .collect(Collectors.groupingBy(
                        TableName::schema, Collectors.mapping(TableName::name, Collectors.toList())));
        // A schema that refuses must not silence the others.
        warehouses
                .get(connection)
                .run(session -> bySchema.forEach(
                        (schema, tables) -> session.attempt(() -> new SignsOfLife(session, schema).renew(tables))));
        return true;
    }

    private Stream<Owned> owned() {
        return owners.stream().flatMap(owner -> owner.owned().stream());
    }
}
