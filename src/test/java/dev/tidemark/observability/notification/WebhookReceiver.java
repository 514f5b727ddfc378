package dev.tidemark.observability.notification;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.tidemark.support.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;

/** A server on loopback that records what a webhook is sent. */
public final class WebhookReceiver implements AutoCloseable {
    public record Delivery(Headers headers, String body) {
        public JsonNode json() {
            return Response.parse(body);
        }
    }

    private final List<Delivery> deliveries = new CopyOnWriteArrayList<>();
    private final HttpServer server;
    private volatile int status = 200;

    public WebhookReceiver() {
        try {
            server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            deliveries.add(new Delivery(exchange.getRequestHeaders(), body));
            if (status == 429) {
                exchange.getResponseHeaders().add("Retry-After", "120");
            }
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    public void answerWith(int next) {
        status = next;
    }

    public List<Delivery> about(String entity) {
        return deliveries.stream()
                .filter(delivery -> delivery.json().path("entity").asString().equals(entity)
                        || delivery.json().path("replication").asString().equals(entity))
                .toList();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
