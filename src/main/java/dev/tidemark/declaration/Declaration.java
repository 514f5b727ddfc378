package dev.tidemark.declaration;

import dev.tidemark.definition.subscription.SubscriptionId;
import org.jspecify.annotations.Nullable;

/**
 * One thing that the settings declare.
 *
 * @param name for a subscription or a target, the entity and the subscriber with a slash between them
 * @param body what the API's PUT would take
 */
record Declaration(Kind kind, String name, Object body) {
    /** In the order in which they depend on each other. */
    enum Kind {
        ENTITY("entities"),
        STAGING_AREA("staging-areas"),
        CHARACTERISTIC("characteristics"),
        SUBSCRIPTION("subscriptions"),
        TARGET("subscriptions"),
        REPLICATION("replications");

        private final String section;

        Kind(String section) {
            this.section = section;
        }

        String section() {
            return section;
        }

        /** Where a declaration of this name stands in the settings. */
        String pathOf(String name) {
            return "tidemark." + section + "." + name.replace('/', '.') + (this == TARGET ? ".target" : "");
        }
    }

    record StagingAreaBody(
            @Nullable String connection, @Nullable String schema) {}

    static SubscriptionId subscriptionOf(String name) {
        String[] parts = name.split("/", 2);
        return new SubscriptionId(parts[0], parts[1]);
    }

    String path() {
        return kind.pathOf(name);
    }
}
