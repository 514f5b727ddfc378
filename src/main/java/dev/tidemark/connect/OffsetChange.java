package dev.tidemark.connect;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;

/** A request to Connect's REST API that alters or resets offsets. */
final class OffsetChange {
    private final ConnectorSettings settings;
    private final Map<Map<String, String>, RemoteSubscription> byPartition = new LinkedHashMap<>();

    OffsetChange(ConnectorSettings settings) {
        this.settings = settings;
        ServiceClient service = new ServiceClient(settings);
        for (String entity : settings.entities()) {
            RemoteSubscription subscription = new RemoteSubscription(service, entity, settings.subscriber());
            byPartition.put(subscription.partition(), subscription);
        }
    }

    /** A null offset resets its partition, and no offsets at all are the reset of a connector that has stored none. */
    void apply(Map<Map<String, ?>, Map<String, ?>> offsets) {
        offsets.forEach((partition, offset) -> {
            if (offset != null) {
                check(partition, Offset.of(offset));
            }
        });
        byPartition.forEach((partition, subscription) -> {
            if (offsets.isEmpty() || (offsets.containsKey(partition) && offsets.get(partition) == null)) {
                startOver(subscription);
            }
        });
    }

    private void check(Map<String, ?> partition, Offset offset) {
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
            subscription.register(settings.entity(subscription.entity()).subscription(), true);
            subscription.reinit();
        }
    }
}
