package dev.tidemark.api.security;

/** From the most to the least that a caller may change. */
enum Role {
    ADMIN,
    CONSUMER,
    VIEWER
}
