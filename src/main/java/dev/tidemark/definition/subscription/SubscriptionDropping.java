package dev.tidemark.definition.subscription;

/** Published in the transaction that drops a subscription, while it is locked. */
public record SubscriptionDropping(SubscriptionId subscription, long id) {}
