package dev.tidemark.sink;

/** A subscription with its checked target. */
public record Target(TargetDefinition definition, SubscribedTable subscribed) {}
