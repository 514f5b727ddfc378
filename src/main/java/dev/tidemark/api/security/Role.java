package dev.tidemark.api.security;

/** The roles, ordered from the one that may change the most to the one that may change nothing. */
enum Role {
    ADMIN,
    CONSUMER,
    VIEWER
}
