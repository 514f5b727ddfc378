package dev.tidemark.connect;

import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.client.ServiceClient;
import dev.tidemark.connect.config.ConfigValidation;
import dev.tidemark.connect.config.ConnectorSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.util.ConnectorUtils;

/** Turns subscriptions or a replication into topics, one for each entity or table. */
public final class TidemarkSourceConnector extends SourceConnector {

    private Map<String, String> properties = Map.of();

    @Override
    public String version() {
        return ServiceClient.VERSION;
    }

    @Override
    public ConfigDef config() {
        return ConnectorSettings.DEFINITION;
    }

    @Override
    public Config validate(Map<String, String> proposed) {
        return ConfigValidation.check(proposed);
    }

    /** Without a spill, a row that Kafka did not commit cannot be read again. */
    @Override
    public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> proposed) {
        ConnectorSettings settings = ConnectorSettings.of(proposed);
        ServiceClient service = settings.newClient();
        boolean spilled = settings.entities().stream()
                .allMatch(entity -> new RemoteSubscription(service, entity, settings.subscriber()).spills());
        return spilled ? ExactlyOnceSupport.SUPPORTED : ExactlyOnceSupport.UNSUPPORTED;
    }

    @Override
    public boolean alterOffsets(Map<String, String> current, Map<Map<String, ?>, Map<String, ?>> offsets) {
        ConnectorSettings settings = ConnectorSettings.of(current);
        settings.replication()
                .ifPresentOrElse(
                        replication -> OffsetAlteration.reset(replication, offsets),
                        () -> new OffsetAlteration(settings).apply(offsets));
        return true;
    }

    @Override
    public void start(Map<String, String> given) {
        properties = new HashMap<>(given);
    }

    @Override
    public Class<? extends Task> taskClass() {
        return TidemarkSourceTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        List<String> entities = ConnectorSettings.of(properties).entities();
        if (entities.isEmpty()) {
            // A replication's run is confirmed for all its tables at once, so one task has to see them all.
            return List.of(properties);
        }
        return ConnectorUtils.groupPartitions(entities, Math.min(maxTasks, entities.size())).stream()
                .map(this::taskConfig)
                .toList();
    }

    private Map<String, String> taskConfig(List<String> entities) {
        Map<String, String> task = new HashMap<>(properties);
        task.put(ConnectorSettings.ENTITIES, String.join(",", entities));
        return task;
    }

    @Override
    public void stop() {
        // Only the tasks hold resources.
    }
}
