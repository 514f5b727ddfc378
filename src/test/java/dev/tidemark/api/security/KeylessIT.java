package dev.tidemark.api.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;

class KeylessIT extends ServiceTest {
    @Autowired
    private WebServerApplicationContext context;

    @Test
    void listensOnLoopbackOnly() {
        TomcatWebServer server = (TomcatWebServer) context.getWebServer();

        assertThat(server.getTomcat().getConnector().getProperty("address")).hasToString("/127.0.0.1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "LOCALHOST:8080", "127.0.0.1:9000", "[::1]:8080"})
    void answersUnderLoopbackNames(String host) throws IOException {
        assertThat(getEntitiesAs(host)).startsWith("HTTP/1.1 200");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop.example", "localhost.shop.example", "127.0.0.1.shop.example:8080"})
    void refusesOtherNames(String host) throws IOException {
        assertThat(getEntitiesAs(host)).startsWith("HTTP/1.1 403").contains("FORBIDDEN", "tidemark.security.keys");
    }

    @ParameterizedTest
    @ValueSource(strings = {"https://shop.example", "null", "http://localhost:1"})
    void refusesOtherOrigins(String origin) {
        api.header("Origin", origin).get("/entities").expect(403, "FORBIDDEN");
        api.header("Origin", origin).post("/subscriptions/a/b/delta").expect(403, "FORBIDDEN");
    }

    @Test
    void acceptsItsOwnOriginAndIgnoresAKey() {
        api.header("Origin", api.origin()).post("/subscriptions/a/b/pause").expect(404);
        api.header("Origin", "http://localhost:" + port).get("/entities").expect(200);
        api.bearer("meant-for-production").get("/entities").expect(200);
    }

    /** Java's HTTP client will not send a Host of our choosing. */
    private String getEntitiesAs(String host) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", port)) {
            String request = "GET /api/v1/entities HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
