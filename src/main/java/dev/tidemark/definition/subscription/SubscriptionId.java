package dev.tidemark.definition.subscription;

import dev.tidemark.input.Names;

public record SubscriptionId(String entity, String subscriber) {

    public SubscriptionId {
        Names.requireValid("entity", entity);
        Names.requireValid("subscriber", subscriber);
    }

    /** Its address on this service. */
    public String path() {
        return "/api/v1/subscriptions/" + this;
    }

    @Override
    public String toString() {
        return entity + "/" + subscriber;
    }
}
