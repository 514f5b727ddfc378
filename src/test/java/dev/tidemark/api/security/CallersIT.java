package dev.tidemark.api.security;

import static dev.tidemark.api.security.KeyedService.ADMIN;
import static dev.tidemark.api.security.KeyedService.CONSUMER;
import static dev.tidemark.api.security.KeyedService.PLAIN_CONSUMER;
import static dev.tidemark.api.security.KeyedService.VIEWER;
import static dev.tidemark.api.security.KeyedService.anonymous;
import static dev.tidemark.api.security.KeyedService.as;
import static dev.tidemark.api.security.KeyedService.newEntity;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpHeaders;
import org.springframework.mock.web.MockHttpServletRequest;

class CallersIT {
    @Test
    void aKeyIsABearerTokenOrTheBasicPassword() {
        as(VIEWER).get("/entities").expect(200);
        anonymous().header("Authorization", "bearer  " + ADMIN).get("/entities").expect(200);
        basic("anyone", VIEWER).get("/entities").expect(200);
        basic("", ADMIN).get("/entities").expect(200);
    }

    @Test
    void aKeyMayHoldAnyLetter() {
        MockHttpServletRequest request = new MockHttpServletRequest();
        String secret = "größer-als-zwanzig-Zeichen";
        request.addHeader(
                "Authorization",
                "Bearer " + new String(secret.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1));
        ApiKeys keys = new ApiKeys(
                Map.of("ops", new SecuritySettings.KeySettings(secret, Role.ADMIN, null, null, null, null, null)));

        assertThat(new Credentials(keys, null).identify(request).name()).isEqualTo("ops");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Bearer", "Bearer ops", "Bearer " + ADMIN + "x", ADMIN, "Basic !!", "Basic b3BzOg=="})
    void otherCredentialsAreRefusedAsAProblem(String authorization) {
        Response refusal = anonymous().header("Authorization", authorization).get("/entities");

        assertThat(refusal.expect(401, "UNAUTHENTICATED").body()).doesNotContain(ADMIN);
        assertThat(refusal.header("Content-Type")).startsWith("application/problem+json");
    }

    @Test
    void browsersAreAskedToLogInButNotUnderSwaggerUi() {
        Api swagger = anonymous().header("Referer", anonymous().origin() + "/swagger-ui/index.html");

        assertThat(anonymous().root().get("/").expect(401).header("WWW-Authenticate"))
                .startsWith("Basic");
        assertThat(swagger.get("/entities").expect(401).header("WWW-Authenticate"))
                .startsWith("Bearer");
        assertThat(basic("", ADMIN).root().get("/").expect(200).header("Set-Cookie"))
                .isNull();
    }

    @Test
    void aConsumerReadsConfirmsAndListsOnlyItsOwn() {
        String own = newEntity("own");
        String foreign = newEntity("foreign");
        as(ADMIN).put("/subscriptions/" + own + "/theirs").expect(201);
        as(ADMIN).put("/subscriptions/" + foreign + "/own").expect(201);
        as(ADMIN).put("/subscriptions/" + own + "/theirs/target", """
                {"kind": "TABLE", "connection": "shop", "table": "copy_of_%s"}
                """, own).expect(201);
        Api consumer = as(CONSUMER);

        assertThat(consumer.post("/subscriptions/" + own + "/own/delta").rows()).hasSize(1);
        consumer.post("/subscriptions/" + own + "/own/runs/1/ack").expect(200);

        assertThat(consumer.post("/subscriptions/" + own + "/theirs/delta")
                        .expect(403)
                        .detail())
                .contains("'etl'", "subscriber 'theirs'");
        assertThat(consumer.get("/entities").body()).contains(own).doesNotContain(foreign);
        for (String list : List.of("/subscriptions", "/subscriptions?scope=all")) {
            assertThat(consumer.get(list).body()).contains(own).doesNotContain(foreign, "theirs");
        }
        assertThat(consumer.items("/targets")).isEmpty();
        assertThat(as(VIEWER).items("/targets")).isNotEmpty();
        assertThat(as(VIEWER).get("/subscriptions").body()).contains(foreign, "theirs");
    }

    @Test
    void aConsumerWithoutListsIsTheSubscriberOfItsKeysName() {
        as(PLAIN_CONSUMER).get("/subscriptions/absent/nightly").expect(404);
        as(PLAIN_CONSUMER).get("/subscriptions/absent/Nightly").expect(403);
        as(PLAIN_CONSUMER).get("/staging-areas/nightly/parameters").expect(403);
    }

    @ParameterizedTest
    @ValueSource(strings = {"own/../theirs", "own;x", "own%2F..%2Ftheirs", "own%5Cx", "/own", "own%0Ax"})
    void ambiguousPathsAreRefused(String subscriber) {
        as(CONSUMER).get("/subscriptions/own/" + subscriber).expect(400);
    }

    @Test
    void rulesSeeNamesAsControllersDo() {
        as(CONSUMER).get("/subscriptions/%6Fwn/own").expect(404);
        as(CONSUMER).get("/subscriptions/own/%74heirs").expect(403);
        as(VIEWER).send("HEAD", "/subscriptions/own/own/recovery", null).expect(403);
        as(VIEWER).send("HEAD", "/entities", null).expect(200);
    }

    @Test
    void whatNoRuleNamesIsClosedToAllButAdmins() {
        for (String path : List.of("/api/v1/subscriptions/own/own/unnamed", "/actuator/env", "/unnamed")) {
            anonymous().root().get(path).expect(401);
            as(VIEWER).root().get(path).expect(403);
            as(CONSUMER).root().get(path).expect(403);
            as(ADMIN).root().get(path).expect(404);
        }
    }

    @Test
    void anotherSiteCannotChangeAnythingWithCachedCredentials() {
        Api browser = basic("", ADMIN);
        String pause = "/subscriptions/absent/x/pause";

        browser.header("Sec-Fetch-Site", "cross-site").post(pause).expect(403, "FORBIDDEN");
        browser.header("Sec-Fetch-Site", "same-site").post(pause).expect(403, "FORBIDDEN");
        browser.header("Origin", "https://shop.example").post(pause).expect(403, "FORBIDDEN");
        browser.header("Origin", "null").post(pause).expect(403, "FORBIDDEN");

        browser.header("Origin", browser.origin()).post(pause).expect(404);
        browser.header("Sec-Fetch-Site", "cross-site").root().get("/").expect(200);
        Api proxied = browser.header("Origin", "https://tidemark.example");
        proxied.header("Sec-Fetch-Site", "same-origin").post(pause).expect(404);
        proxied.header("X-Forwarded-Host", "tidemark.example").post(pause).expect(404);
    }

    private static Api basic(String user, String password) {
        return anonymous()
                .header(
                        "Authorization",
                        "Basic " + HttpHeaders.encodeBasicAuth(user, password, StandardCharsets.UTF_8));
    }
}
