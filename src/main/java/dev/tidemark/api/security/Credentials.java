package dev.tidemark.api.security;

import dev.tidemark.problem.ProblemCode;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Finds out who stands behind an {@code Authorization} header. */
final class Credentials {
    private static final Pattern HEADER = Pattern.compile("(?is)(Bearer|Basic) +(.+)");

    private final ApiKeys keys;
    private final @Nullable OidcTokens tokens;

    Credentials(ApiKeys keys, @Nullable OidcTokens tokens) {
        this.keys = keys;
        this.tokens = tokens;
    }

    AuthenticatedCaller identify(HttpServletRequest request) {
        String secret = secretOf(request.getHeader(HttpHeaders.AUTHORIZATION)).strip();
        return keys.identify(secret)
                .or(() -> tokens == null ? Optional.empty() : tokens.identify(secret))
                .orElseThrow(() -> ProblemCode.UNAUTHENTICATED.because(
                        "This is none of the service's keys. Send a key's secret, not its id."));
    }

    private static String secretOf(@Nullable String authorization) {
        Matcher header = HEADER.matcher(Objects.requireNonNullElse(authorization, ""));
        if (!header.matches()) {
            throw ProblemCode.UNAUTHENTICATED.because(
                    "Send an API key or a token as 'Authorization: Bearer ...', or as the Basic password.");
        }
        if (header.group(1).equalsIgnoreCase("Bearer")) {
            // The server takes a header for Latin-1, but clients send a key in UTF-8.
            return new String(header.group(2).getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
        }
        try {
            String pair = new String(Base64.getDecoder().decode(header.group(2)), StandardCharsets.UTF_8);
            return pair.substring(pair.indexOf(':') + 1);
        } catch (IllegalArgumentException e) {
            throw ProblemCode.UNAUTHENTICATED.because("Basic credentials must be 'user:key' in base64.");
        }
    }
}
