package dev.tidemark.api.security;

import dev.tidemark.http.Caller;
import java.util.List;
import java.util.Map;
import org.springframework.security.core.AuthenticatedPrincipal;
import org.springframework.util.PatternMatchUtils;

/**
 * A caller whose credentials have been checked.
 *
 * @param granted the name patterns that were spelled out for a consumer; a scope that is absent has its default
 */
record AuthenticatedCaller(String name, Role role, Map<NameScope, List<String>> granted)
        implements AuthenticatedPrincipal {
    /** Whoever reaches a service that has no keys and no issuer. */
    static final AuthenticatedCaller LOCAL = new AuthenticatedCaller("local", Role.ADMIN, Map.of());

    boolean reaches(NameScope scope, String candidate) {
        if (role != Role.CONSUMER) {
            return true;
        }
        List<String> patterns = granted.get(scope);
        if (patterns != null) {
            return patterns.stream().anyMatch(pattern -> PatternMatchUtils.simpleMatch(pattern.strip(), candidate));
        }
        return switch (scope) {
            case ENTITY -> true;
            case SUBSCRIBER -> name.equals(candidate);
            case AREA, CHARACTERISTIC, REPLICATION -> false;
        };
    }

    Caller caller() {
        return new Caller(
                name,
                subscriber -> reaches(NameScope.SUBSCRIBER, subscriber),
                entity -> reaches(NameScope.ENTITY, entity),
                replication -> reaches(NameScope.REPLICATION, replication));
    }

    @Override
    public String getName() {
        return name;
    }
}
