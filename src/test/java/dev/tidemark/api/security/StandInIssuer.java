package dev.tidemark.api.security;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.sun.net.httpserver.HttpServer;
import dev.tidemark.input.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** An OpenID provider on loopback, as far as a resource server sees one: discovery, signing keys and tokens. */
final class StandInIssuer implements AutoCloseable {
    static final String AUDIENCE = "tidemark";

    private final HttpServer server;
    private volatile RSAKey key = newKey("first");
    private volatile boolean down;

    StandInIssuer() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        serve("/.well-known/openid-configuration", () -> Map.of("issuer", url(), "jwks_uri", url() + "/keys"));
        serve("/keys", () -> new JWKSet(key).toJSONObject());
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void setDown(boolean down) {
        this.down = down;
    }

    void rotateKey() {
        key = newKey(UUID.randomUUID().toString());
    }

    /** The claims of a valid token, for the test to alter. */
    Map<String, Object> claims(String subject, String... roles) {
        long inAnHour = Instant.now().plus(Duration.ofHours(1)).getEpochSecond();
        return new HashMap<>(
                Map.of("iss", url(), "aud", AUDIENCE, "sub", subject, "exp", inAnHour, "roles", List.of(roles)));
    }

    String sign(Map<String, Object> claims) {
        return sign(claims, "JWT", key);
    }

    String signAs(String type, Map<String, Object> claims) {
        return sign(claims, type, key);
    }

    /** Under the id of the published key, but with another. */
    String signWithUnpublishedKey(Map<String, Object> claims) {
        return sign(claims, "JWT", newKey(key.getKeyID()));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private static String sign(Map<String, Object> claims, String type, RSAKey key) {
        JWSHeader header = new JWSHeader.Builder(JWSAlgorithm.RS256)
                .type(new JOSEObjectType(type))
                .keyID(key.getKeyID())
                .build();
        JWSObject token = new JWSObject(header, new Payload(claims));
        try {
            token.sign(new RSASSASigner(key));
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
        return token.serialize();
    }

    private static RSAKey newKey(String id) {
        try {
            return new RSAKeyGenerator(2048).keyID(id).generate();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    private void serve(String path, Supplier<Map<String, Object>> document) {
        server.createContext(path, exchange -> {
            byte[] body = Json.MAPPER.writeValueAsBytes(down ? Map.of() : document.get());
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(down ? 503 : 200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
    }
}
