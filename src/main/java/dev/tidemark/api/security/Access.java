package dev.tidemark.api.security;

import java.util.List;

/** Who may use a route. A consumer must also reach every name in the path. */
enum Access {
    /** Needs no credentials. */
    PUBLIC(Role.ADMIN, Role.CONSUMER, Role.VIEWER),
    /** State without rows. */
    EVERY_ROLE(Role.ADMIN, Role.CONSUMER, Role.VIEWER),
    /** State that is not sorted by owner, so no consumer may see it. */
    OVERSEERS(Role.ADMIN, Role.VIEWER),
    /** Rows, and steering a subscription. */
    OWNERS(Role.ADMIN, Role.CONSUMER),
    ADMINS(Role.ADMIN);

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<Role> roles;

    Access(Role... roles) {
        this.roles = List.of(roles);
    }

    List<Role> roles() {
        return roles;
    }
}
