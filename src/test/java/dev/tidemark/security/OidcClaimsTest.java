package dev.tidemark.security;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;

/** The layouts in which providers put roles. */
class OidcClaimsTest {
    private static final StandInIssuer ISSUER = new StandInIssuer();

    @AfterAll
    static void stopIssuer() {
        ISSUER.close();
    }

    @Test
    void rolesMayBeNested() {
        Identity identity = identify(
                Map.of("roles-claim", "realm_access.roles", "name-claim", "preferred_username"),
                Map.of("realm_access", Map.of("roles", List.of("viewer")), "preferred_username", "vic"));

        assertThat(identity).isEqualTo(new Identity("vic", Role.VIEWER, Map.of()));
    }

    @Test
    void aClaimsNameMayBeAUrl() {
        Identity identity = identify(
                Map.of("roles-claim", "https://shop.example/roles", "claim-prefix", "https://shop.example/"),
                Map.of("https://shop.example/roles", List.of("consumer"), "https://shop.example/entities", List.of()));

        assertThat(identity.role()).isEqualTo(Role.CONSUMER);
        assertThat(identity.reaches(Scope.ENTITY, "orders")).isFalse();
    }

    @Test
    void ownValuesReplaceTheNamesOfTheRoles() {
        Identity identity = identify(
                Map.of("roles-claim", "scope", "admin-roles", "etl.manage", "viewer-roles", "etl.watch,on-call"),
                Map.of("scope", "openid admin on-call"));

        assertThat(identity.role()).isEqualTo(Role.VIEWER);
    }

    private static Identity identify(Map<String, String> settings, Map<String, Object> moreClaims) {
        Map<String, Object> claims = ISSUER.claims("someone");
        claims.putAll(moreClaims);
        SecuritySettings.Oidc oidc =
                new Binder(new MapConfigurationPropertySource(settings)).bindOrCreate("", SecuritySettings.Oidc.class);
        return new OidcTokens(NimbusJwtDecoder.withIssuerLocation(ISSUER.url()).build(), oidc)
                .identify(ISSUER.sign(claims))
                .orElseThrow();
    }
}
