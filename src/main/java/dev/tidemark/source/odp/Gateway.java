package dev.tidemark.source.odp;

import dev.tidemark.problem.Problem;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.io.Closer;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** HTTP to one SAP Gateway. Some of its GETs destroy a queue, so this never resends or redirects one. */
final class Gateway implements AutoCloseable {
    private static final int ERROR_BYTES = 16 * 1024;

    private final GatewayAddress address;
    private final GatewayErrors errors;
    private final SourceLimits limits;
    private final @Nullable String authorization;
    private final CloseableHttpClient http;

    Gateway(String connection, ConnectionSettings settings, SourceLimits limits) {
        this.address = GatewayAddress.of(connection, settings);
        this.errors = new GatewayErrors(connection);
        this.limits = limits;
        String login = settings.username() + ":" + Objects.requireNonNullElse(settings.password(), "");
        authorization = settings.username() == null
                ? null
                : "Basic " + Base64.getEncoder().encodeToString(login.getBytes(StandardCharsets.UTF_8));
        // Not the JDK's clients: they resend a GET whose connection drops, and cannot be told not to.
        http = HttpClients.custom()
                .useSystemProperties()
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .setUserAgent("Tidemark")
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .useSystemProperties()
                        .setMaxConnPerRoute(settings.poolSize())
                        .setMaxConnTotal(settings.poolSize())
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(Timeout.of(limits.connectTimeout()))
                                .setSocketTimeout(Timeout.of(limits.connectTimeout()))
                                .setValidateAfterInactivity(TimeValue.ofSeconds(1))
                                .build())
                        .build())
                .build();
    }

    GatewayAddress address() {
        return address;
    }

    GatewayErrors errors() {
        return errors;
    }

    /** Sends a request that SAP answers at once, unlike an extraction. */
    Answer ask(String service, String resource, QueryOptions options, Cancellation cancellation) {
        return send(request(service, resource, options, limits.lockTimeout()), service, cancellation);
    }

    /** Asks for a page. The answer may be {@linkplain Answer#isPending pending}. */
    Answer extract(String service, String entitySet, QueryOptions options, String prefer, Cancellation cancellation) {
        HttpGet request = request(service, entitySet, options, limits.readTimeout());
        request.setHeader("Prefer", prefer);
        return send(request, service, cancellation);
    }

    private HttpGet request(String service, String resource, QueryOptions options, Duration longestSilence) {
        HttpGet request = new HttpGet(address.of(service, resource, options));
        request.setConfig(RequestConfig.custom()
                .setAuthenticationEnabled(false)
                .setProtocolUpgradeEnabled(false)
                .setConnectionRequestTimeout(Timeout.of(limits.connectTimeout()))
                .setResponseTimeout(Timeout.of(longestSilence))
                .build());
        request.setHeader("Accept", options.values().containsKey("$format") ? "application/json" : "application/xml");
        if (authorization != null) {
            request.setHeader("Authorization", authorization);
        }
        return request;
    }

    private Answer send(HttpGet request, String service, Cancellation cancellation) {
        Answer answer = new Answer(request, cancellation);
        try {
            ClassicHttpResponse response = http.executeOpen(null, request, null);
            answer.receive(response);
            boolean pendingPage = answer.isPending() && request.containsHeader("Prefer");
            if (response.getCode() != 200 && !pendingPage) {
                String body = new String(answer.body().readNBytes(ERROR_BYTES), StandardCharsets.UTF_8);
                throw errors.refused(service, response.getCode(), body);
            }
            return answer;
        } catch (IOException | IllegalStateException e) {
            answer.close();
            throw answer.broken(e);
        } catch (Problem problem) {
            answer.close();
            throw problem;
        }
    }

    @Override
    public void close() {
        http.close(CloseMode.IMMEDIATE);
    }

    /** A response whose body is still to be read. */
    final class Answer implements AutoCloseable {
        private final HttpGet request;
        private final Cancellation cancellation;
        private final Runnable withdrawAbort;
        private @Nullable ClassicHttpResponse response;
        private InputStream body = InputStream.nullInputStream();

        private Answer(HttpGet request, Cancellation cancellation) {
            this.request = request;
            this.cancellation = cancellation;
            this.withdrawAbort = cancellation.onCancel(request::cancel);
        }

        private void receive(ClassicHttpResponse received) throws IOException {
            response = received;
            if (received.getEntity() != null) {
                body = received.getEntity().getContent();
            }
        }

        InputStream body() {
            return body;
        }

        byte[] readAll(int maxBytes) {
            try {
                byte[] all = body.readNBytes(maxBytes + 1);
                if (all.length > maxBytes) {
                    throw errors.unexpected("is larger than the " + maxBytes + " bytes that Tidemark reads of it");
                }
                return all;
            } catch (IOException e) {
                throw broken(e);
            }
        }

        boolean isPending() {
            return response != null && response.getCode() == HttpStatus.SC_ACCEPTED;
        }

        /** The options of the address that a pending answer names. */
        Optional<QueryOptions> location() {
            return header("Location").map(QueryOptions::ofLink);
        }

        /** HTTP allows a number of seconds or a date. */
        Duration retryAfter() {
            String value = header("Retry-After").orElse("0");
            if (value.matches("\\d{1,18}")) {
                return Duration.ofSeconds(Long.parseLong(value));
            }
            Instant date = DateUtils.parseStandardDate(value);
            return date == null ? Duration.ZERO : Duration.between(Instant.now(), date);
        }

        private Optional<String> header(String name) {
            return Optional.ofNullable(response)
                    .map(received -> received.getFirstHeader(name))
                    .map(header -> header.getValue().strip());
        }

        boolean confirmsTracking() {
            return response != null
                    && Stream.of(response.getHeaders("Preference-Applied"))
                            .anyMatch(header -> header.getValue().contains("track-changes"));
        }

        Problem broken(Exception failure) {
            cancellation.check();
            return errors.broken(failure);
        }

        /** A body that was read to its end has given its connection back. Any other is cut off, not drained. */
        @Override
        public void close() {
            withdrawAbort.run();
            request.cancel();
            Closer.closeQuietly(response);
        }
    }
}
