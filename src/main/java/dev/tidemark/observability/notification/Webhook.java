package dev.tidemark.observability.notification;

import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import tools.jackson.databind.node.ObjectNode;

/** Posts events, signed as the Standard Webhooks specification has it. No message here holds the URL, a secret. */
final class Webhook {
    static final Duration TIMEOUT = Duration.ofSeconds(15);

    private static final String ALGORITHM = "HmacSHA256";
    private static final String BASE64_PREFIX = "whsec_";

    /** The URL of a Teams workflow has this path. A workflow shows an Adaptive Card, and not the text. */
    private static final String TEAMS_WORKFLOW = "/triggers/manual/paths/invoke";

    /** @param retryAfter how long the receiver asked to be left alone */
    record DeliveryFailure(String cause, Duration retryAfter) {}

    private final URI url;
    private final @Nullable SecretKeySpec key;
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(TIMEOUT)
            .build();

    Webhook(NotifySettings settings) {
        // A secret that comes from a file usually ends in a line break.
        url = parseUrl(settings.url().strip());
        key = settings.secret().isBlank() ? null : parseKey(settings.secret().strip());
    }

    /** The result is empty if the receiver has accepted the event. */
    Optional<DeliveryFailure> post(String id, SubscriptionEvent event, Instant now) throws InterruptedException {
        String body = body(event);
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .timeout(TIMEOUT)
                .header(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON_VALUE)
                .header("webhook-id", id)
                .header("webhook-timestamp", Long.toString(now.getEpochSecond()))
                .POST(HttpRequest.BodyPublishers.ofString(body));
        if (key != null) {
            request.header("webhook-signature", signature(id, now, body));
        }
        if (url.getUserInfo() != null) {
            byte[] login = url.getUserInfo().getBytes(StandardCharsets.UTF_8);
            request.header(
                    HttpHeaders.AUTHORIZATION, "Basic " + Base64.getEncoder().encodeToString(login));
        }
        try {
            // The timeout ends with the headers, so a body that never ends must not be waited for.
            HttpResponse<InputStream> answer = client.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
            answer.body().close();
            return answer.statusCode() / 100 == 2
                    ? Optional.empty()
                    : Optional.of(new DeliveryFailure("HTTP " + answer.statusCode(), retryAfter(answer)));
        } catch (IOException e) {
            return Optional.of(new DeliveryFailure(e.getClass().getSimpleName(), Duration.ZERO));
        }
    }

    String signature(String id, Instant sentAt, String body) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            byte[] signed = (id + "." + sentAt.getEpochSecond() + "." + body).getBytes(StandardCharsets.UTF_8);
            return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(signed));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has " + ALGORITHM, e);
        }
    }

    private String body(SubscriptionEvent event) {
        ObjectNode body = Json.MAPPER.valueToTree(event);
        // Slack reads these three characters as markup, so a table named <!channel> would call everybody.
        body.put(
                "text",
                event.sentence().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"));
        if (url.getPath().endsWith(TEAMS_WORKFLOW)) {
            body.put("type", "message").putPOJO("attachments", List.of(adaptiveCard(event.sentence())));
        }
        return Json.write(body);
    }

    /** A text run, unlike a text block, is not read as Markdown. */
    private static Map<String, Object> adaptiveCard(String text) {
        var paragraph = Map.of("type", "RichTextBlock", "inlines", List.of(Map.of("type", "TextRun", "text", text)));
        var card = Map.of("type", "AdaptiveCard", "version", "1.2", "body", List.of(paragraph));
        return Map.of("contentType", "application/vnd.microsoft.card.adaptive", "content", card);
    }

    private static Duration retryAfter(HttpResponse<?> answer) {
        return answer.headers()
                .firstValue(HttpHeaders.RETRY_AFTER)
                .filter(seconds -> seconds.matches("\\d{1,9}"))
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
                .orElse(Duration.ZERO);
    }

    private static URI parseUrl(String typed) {
        try {
            return HttpRequest.newBuilder(URI.create(typed)).build().uri();
        } catch (IllegalArgumentException e) {
            throw ProblemCode.INVALID_DEFINITION.because("tidemark.notify.url must be an http:// or https:// address,"
                    + " with no underscore in its host and with spaces and the like percent-encoded.");
        }
    }

    private static SecretKeySpec parseKey(String typed) {
        try {
            return new SecretKeySpec(
                    typed.startsWith(BASE64_PREFIX)
                            ? Base64.getDecoder().decode(typed.substring(BASE64_PREFIX.length()))
                            : typed.getBytes(StandardCharsets.UTF_8),
                    ALGORITHM);
        } catch (IllegalArgumentException e) {
            throw ProblemCode.INVALID_DEFINITION.because("tidemark.notify.secret starts with " + BASE64_PREFIX
                    + ", so the rest must be base64. Make it with: openssl rand -base64 32");
        }
    }
}
