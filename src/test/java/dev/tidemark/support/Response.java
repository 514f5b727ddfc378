package dev.tidemark.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A whole answer of the service. */
public record Response(HttpResponse<byte[]> raw) {
    /** Strict, exact in its decimals, and without a limit on the size of a value. */
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNumberLength(Integer.MAX_VALUE)
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private static final int SHOWN_CHARACTERS = 2000;

    /** Parses as {@link #json()} does, for expected values. */
    public static JsonNode parse(String json) {
        return JSON.readTree(json);
    }

    public int status() {
        return raw.statusCode();
    }

    public @Nullable String header(String name) {
        return raw.headers().firstValue(name).orElse(null);
    }

    public byte[] bytes() {
        return raw.body();
    }

    public String body() {
        return new String(bytes(), StandardCharsets.UTF_8);
    }

    public JsonNode json() {
        return parse(body());
    }

    /** The text at a JSON pointer, such as {@code /error/code}. */
    public String text(String pointer) {
        return json().requiredAt(pointer).asString();
    }

    public List<String> lines() {
        return body().lines().toList();
    }

    /** The rows of a successful NDJSON answer. */
    public List<JsonNode> rows() {
        return expect(200).lines().stream().map(Response::parse).toList();
    }

    /** The number in {@code Tidemark-Run}. */
    public long run() {
        return Long.parseLong(Objects.requireNonNull(header("Tidemark-Run"), this::toString));
    }

    /** A problem's code. */
    public String code() {
        return text("/code");
    }

    /** A problem's detail. */
    public String detail() {
        return text("/detail");
    }

    public Response expect(int status) {
        if (status() != status) {
            throw new AssertionError("Expected " + status + ", but " + this);
        }
        return this;
    }

    public Response expect(int status, String code) {
        assertThat(expect(status).code()).as("%s", this).isEqualTo(code);
        return this;
    }

    @Override
    public String toString() {
        String shown = new String(bytes(), 0, Math.min(bytes().length, SHOWN_CHARACTERS), StandardCharsets.UTF_8);
        return raw.request().method() + " " + raw.uri() + " answered " + status() + " " + shown;
    }
}
