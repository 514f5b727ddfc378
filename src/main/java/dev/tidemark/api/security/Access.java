package dev.tidemark.api.security;

import java.util.List;

/** Who may use a route. A consumer must also reach every name in the path. */
enum Access {
    /** The route needs no credentials. */
    PUBLIC(Role.ADMIN, Role.CONSUMER, Role.VIEWER),
    /** The route shows state, but no rows. */
    EVERY_ROLE(Role.ADMIN, Role.CONSUMER, Role.VIEWER),
    /** The route shows the state of all owners at once, so no consumer may use it. */
    OVERSEERS(Role.ADMIN, Role.VIEWER),
    /** The route gives rows or controls a subscription. */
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
