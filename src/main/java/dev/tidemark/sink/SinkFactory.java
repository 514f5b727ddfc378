package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import java.util.List;
import java.util.Optional;

/** Opens the sinks for some kinds of target. Each factory is a Spring bean. */
public interface SinkFactory {
    boolean serves(TargetDefinition.Kind kind);

    /** Checks that the target fits its subscription, and changes nothing. Returns it with exact names and defaults. */
    TargetDefinition resolve(TargetDefinition typed, SubscribedTable subscribed);

    /** Gives one sink for resolved targets that share a connection. It does not connect. */
    Sink open(List<Target> targets);

    /** Where readers find the table's metadata, as last seen. It asks only the state database. */
    default Optional<String> metadataLocation(TargetDefinition resolved) {
        return Optional.empty();
    }

    /** Whether its sinks keep tables for their own use, which must go with the subscription. */
    default boolean keepsWorkTables() {
        return false;
    }

    /** Drops the work tables of a target that is gone. The user's tables stay. */
    default void dropWorkTables(SubscriptionId subscription, TargetDefinition former) {}
}
