package dev.tidemark.api.security;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** @param publicMetrics whether Prometheus may scrape without a key */
@ConfigurationProperties(SecuritySettings.PREFIX)
record SecuritySettings(
        @DefaultValue Map<String, KeySettings> keys,
        @DefaultValue Oidc oidc,
        @DefaultValue("false") boolean publicMetrics) {
    static final String PREFIX = "tidemark.security";

    /** Spring Boot's own settings say which tokens are valid. */
    static final String JWT = "spring.security.oauth2.resourceserver.jwt";

    record KeySettings(
            @DefaultValue("") String secret,
            @Nullable Role role,
            @Nullable List<String> subscribers,
            @Nullable List<String> entities,
            @Nullable List<String> areas,
            @Nullable List<String> characteristics,
            @Nullable List<String> replications) {

        Map<NameScope, List<String>> granted() {
            Map<NameScope, List<String>> granted = new EnumMap<>(NameScope.class);
            granted.computeIfAbsent(NameScope.SUBSCRIBER, scope -> subscribers);
            granted.computeIfAbsent(NameScope.ENTITY, scope -> entities);
            granted.computeIfAbsent(NameScope.AREA, scope -> areas);
            granted.computeIfAbsent(NameScope.CHARACTERISTIC, scope -> characteristics);
            granted.computeIfAbsent(NameScope.REPLICATION, scope -> replications);
            return granted;
        }

        @Override
        public String toString() {
            return "Key[role=" + role + "]";
        }
    }

    /** How the claims of a valid token become a caller. */
    record Oidc(
            @DefaultValue("sub") String nameClaim,
            @DefaultValue("roles") String rolesClaim,
            @DefaultValue("ADMIN") List<String> adminRoles,
            @DefaultValue("CONSUMER") List<String> consumerRoles,
            @DefaultValue("VIEWER") List<String> viewerRoles,
            @DefaultValue("tidemark_") String claimPrefix) {

        List<String> valuesFor(Role role) {
            return switch (role) {
                case ADMIN -> adminRoles;
                case CONSUMER -> consumerRoles;
                case VIEWER -> viewerRoles;
            };
        }
    }
}
