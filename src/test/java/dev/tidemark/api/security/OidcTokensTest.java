package dev.tidemark.api.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;

/** The layouts in which providers put roles, and a provider that hangs. */
class OidcTokensTest {
    private static final StandInIssuer ISSUER = new StandInIssuer();

    @AfterAll
    static void stopIssuer() {
        ISSUER.close();
    }

    @Test
    void rolesMayBeNested() {
        AuthenticatedCaller identity = identify(
                Map.of("roles-claim", "realm_access.roles", "name-claim", "preferred_username"),
                Map.of("realm_access", Map.of("roles", List.of("viewer")), "preferred_username", "vic"));

        assertThat(identity).isEqualTo(new AuthenticatedCaller("vic", Role.VIEWER, Map.of()));
    }

    @Test
    void aClaimsNameMayBeAUrl() {
        AuthenticatedCaller identity = identify(
                Map.of("roles-claim", "https://shop.example/roles", "claim-prefix", "https://shop.example/"),
                Map.of("https://shop.example/roles", List.of("consumer"), "https://shop.example/entities", List.of()));

        assertThat(identity.role()).isEqualTo(Role.CONSUMER);
        assertThat(identity.reaches(NameScope.ENTITY, "orders")).isFalse();
    }

    @Test
    void ownValuesReplaceTheNamesOfTheRoles() {
        AuthenticatedCaller identity = identify(
                Map.of("roles-claim", "scope", "admin-roles", "etl.manage", "viewer-roles", "etl.watch,on-call"),
                Map.of("scope", "openid admin on-call"));

        assertThat(identity.role()).isEqualTo(Role.VIEWER);
    }

    @Test
    void anIssuerThatHangsHoldsOnlySoManyCallers() {
        Semaphore issuer = new Semaphore(0);
        OidcTokens tokens = new OidcTokens(
                token -> {
                    issuer.acquireUninterruptibly();
                    throw new BadJwtException("Answered at last");
                },
                new Binder().bindOrCreate("", SecuritySettings.Oidc.class));
        String token = ISSUER.sign(ISSUER.claims("someone"));
        Supplier<CompletableFuture<Throwable>> call = () -> CompletableFuture.supplyAsync(
                () -> catchThrowable(() -> tokens.identify(token)), new SimpleAsyncTaskExecutor());
        try {
            Stream.generate(call).limit(OidcTokens.CHECKS_AT_A_TIME).forEach(waiting -> {});
            await().atMost(Duration.ofMinutes(1)).until(() -> issuer.getQueueLength() == OidcTokens.CHECKS_AT_A_TIME);

            assertThat(call.get())
                    .succeedsWithin(Duration.ofMinutes(1), InstanceOfAssertFactories.THROWABLE)
                    .hasMessageContaining("cannot be fetched");
        } finally {
            issuer.release(OidcTokens.CHECKS_AT_A_TIME + 2);
        }
        assertThat(call.get().join()).hasMessageContaining("malformed");
    }

    private static AuthenticatedCaller identify(Map<String, String> settings, Map<String, Object> moreClaims) {
        Map<String, Object> claims = ISSUER.claims("someone");
        claims.putAll(moreClaims);
        SecuritySettings.Oidc oidc =
                new Binder(new MapConfigurationPropertySource(settings)).bindOrCreate("", SecuritySettings.Oidc.class);
        return new OidcTokens(NimbusJwtDecoder.withIssuerLocation(ISSUER.url()).build(), oidc)
                .identify(ISSUER.sign(claims))
                .orElseThrow();
    }
}
