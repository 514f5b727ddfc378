package dev.tidemark.api.security;

import static dev.tidemark.api.security.KeyedService.ADMIN;
import static dev.tidemark.api.security.KeyedService.ISSUER;
import static dev.tidemark.api.security.KeyedService.as;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class OidcIT {
    @Test
    void tokensMapToTheThreeRoles() {
        Api admin = bearing(ISSUER.claims("ann", "offline_access", "viewer", "admin"));
        Api viewer = bearing(ISSUER.claims("vic", "VIEWER"));
        Api consumer = bearing(ISSUER.claims("job", "CONSUMER"));

        admin.get("/entities/absent/preview").expect(404);
        viewer.get("/connections").expect(200);
        viewer.get("/entities/absent/preview").expect(403, "FORBIDDEN");
        consumer.get("/connections").expect(403, "FORBIDDEN");
        consumer.get("/subscriptions/absent/job").expect(404);
        consumer.get("/subscriptions/absent/other").expect(403, "FORBIDDEN");
    }

    @Test
    void claimsConfineAConsumer() {
        Map<String, Object> claims = ISSUER.claims("job", "CONSUMER");
        claims.put("tidemark_subscribers", "day night");
        claims.put("tidemark_entities", List.of("sales_*"));
        Api consumer = bearing(claims);

        consumer.get("/subscriptions/sales_orders/night").expect(404);
        consumer.get("/subscriptions/sales_orders/job").expect(403);
        consumer.get("/subscriptions/salaries/night").expect(403);
    }

    @Test
    void aCallersNameIsNoPattern() {
        bearing(ISSUER.claims("*", "CONSUMER"))
                .get("/subscriptions/absent/other")
                .expect(403);
    }

    @Test
    void aTokenWithoutARoleIsToldWhichClaimCounts() {
        Response refusal = bearing(ISSUER.claims("guest", "other")).get("/entities");

        assertThat(refusal.expect(403, "FORBIDDEN").detail()).contains("'roles'");
    }

    @Test
    void accessTokensOfRfc9068AreAccepted() {
        as(ISSUER.signAs("at+jwt", ISSUER.claims("ann", "ADMIN")))
                .get("/entities")
                .expect(200);
    }

    @Test
    void issuerAudienceExpiryAndSignatureAreChecked() {
        long anHourAgo = Instant.now().minus(Duration.ofHours(1)).getEpochSecond();

        assertThat(refusalOf(claims -> claims.put("aud", "another-service"))).contains("aud");
        assertThat(refusalOf(claims -> claims.remove("aud"))).contains("aud");
        assertThat(refusalOf(claims -> claims.put("iss", ISSUER.url() + "/other")))
                .contains("iss");
        assertThat(refusalOf(claims -> claims.put("exp", anHourAgo))).contains("expired");
        assertThat(refusalOf(claims -> claims.remove("exp"))).contains("exp");
        assertThat(refusalOf(claims -> claims.remove("sub"))).contains("'sub'");
        as(ISSUER.signWithUnpublishedKey(ISSUER.claims("ann", "ADMIN")))
                .get("/entities")
                .expect(401, "UNAUTHENTICATED");
        as("eyJhbGciOiJub25lIn0.e30.x").get("/entities").expect(401, "UNAUTHENTICATED");
    }

    @Test
    void whileTheIssuerIsDownNewTokensAreToldToRetryAndKeysWork() {
        ISSUER.rotateKey();
        Api withNewKey = bearing(ISSUER.claims("ann", "ADMIN"));
        ISSUER.setDown(true);
        try {
            Response refusal = withNewKey.get("/entities").expect(503, "ISSUER_UNAVAILABLE");
            assertThat(refusal.header("Retry-After")).isNotNull();
            as(ADMIN).get("/entities").expect(200);
            assertThat(KeyedService.log()).containsPattern("signing keys cannot be fetched: .*503");
        } finally {
            ISSUER.setDown(false);
        }
        withNewKey.get("/entities").expect(200);
    }

    private static String refusalOf(Consumer<Map<String, Object>> fault) {
        Map<String, Object> claims = ISSUER.claims("ann", "ADMIN");
        fault.accept(claims);
        return bearing(claims).get("/entities").expect(401, "UNAUTHENTICATED").detail();
    }

    private static Api bearing(Map<String, Object> claims) {
        return as(ISSUER.sign(claims));
    }
}
