package dev.tidemark.connect;

import dev.tidemark.connect.client.RemoteReplication;
import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.client.ServiceClient;
import dev.tidemark.connect.config.ConnectorSettings;
import dev.tidemark.connect.config.EntitySettings;
import dev.tidemark.connect.convert.SourceOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;

/** A request to Connect's REST API that alters or resets offsets. */
final class OffsetAlteration {
    private final ConnectorSettings settings;
    private final Map<Map<String, String>, RemoteSubscription> byPartition = new LinkedHashMap<>();

    OffsetAlteration(ConnectorSettings settings) {
        this.settings = settings;
        ServiceClient service = settings.newClient();
        for (String entity : settings.entities()) {
            RemoteSubscription subscription = new RemoteSubscription(service, entity, settings.subscriber());
            byPartition.put(subscription.partition(), subscription);
        }
    }

    /** Makes the next run load the tables whose offsets are removed, or all if none has an offset. */
    static void reset(RemoteReplication replication, Map<Map<String, ?>, Map<String, ?>> offsets) {
        if (offsets.values().stream().anyMatch(Objects::nonNull)) {
            throw new ConnectException(
                    "The offsets of a replication can only be reset. Give null for a table's offset.");
        }
        List<String> tables = replication.tables().stream()
                .filter(table -> offsets.isEmpty() || offsets.containsKey(replication.partition(table)))
                .toList();
        if (!tables.isEmpty()) {
            replication.reinit(tables);
        }
    }

    /** A null offset resets its partition. */
    void apply(Map<Map<String, ?>, Map<String, ?>> offsets) {
        offsets.forEach((partition, offset) -> {
            if (offset != null) {
                check(partition, SourceOffset.of(offset));
            }
        });
        boolean resetsAll = isReset(offsets);
        byPartition.forEach((partition, subscription) -> {
            if (resetsAll || (offsets.containsKey(partition) && offsets.get(partition) == null)) {
                startOver(subscription);
            }
        });
    }

    /**
     * Connect passes a DELETE on as a null for each partition that has an offset, just as it would a PATCH. So a request
     * is a reset of the whole connector if it has only nulls, and leaves out no entity that has sent rows.
     */
    private boolean isReset(Map<Map<String, ?>, Map<String, ?>> offsets) {
        return offsets.isEmpty()
                || (offsets.values().stream().allMatch(Objects::isNull)
                        && byPartition.entrySet().stream()
                                .filter(entry -> !offsets.containsKey(entry.getKey()))
                                .noneMatch(entry -> entry.getValue().hasDeliveredRows()));
    }

    private void check(Map<String, ?> partition, SourceOffset offset) {
        RemoteSubscription subscription = byPartition.get(partition);
        if (subscription == null) {
            throw new ConnectException("The partition " + partition + " is none of " + byPartition.keySet() + ".");
        }
        if (!subscription.spills()) {
            throw offset.unusable(subscription, "the subscription has no spill");
        }
        offset.locate(subscription);
    }

    private void startOver(RemoteSubscription subscription) {
        if (subscription.exists()) {
            EntitySettings entity = settings.entity(subscription.entity());
            subscription.register(entity.subscription(), entity.deletesOnReplace(), true);
            subscription.reinit();
        }
    }
}
