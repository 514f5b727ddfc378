package dev.tidemark.definition.entity;

/** Published in the transaction that would delete an entity or change what it means. A listener vetoes by throwing. */
public record EntityInvalidating(String entity) {}
