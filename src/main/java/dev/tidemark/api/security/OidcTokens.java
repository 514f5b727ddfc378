package dev.tidemark.api.security;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.security.oauth2.core.OAuth2Error;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtDecoderInitializationException;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.security.oauth2.jwt.JwtValidationException;

/** Turns an issuer's signed token into a caller. */
final class OidcTokens {
    private static final Pattern SIGNED_TOKEN = Pattern.compile("eyJ[\\w-]+\\.[\\w-]+\\.[\\w-]+");

    /** An issuer that hangs holds each check for half a minute, and must leave threads for callers with keys. */
    static final int CHECKS_AT_A_TIME = 32;

    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final Logger LOG = LoggerFactory.getLogger(OidcTokens.class);

    private final Semaphore checks = new Semaphore(CHECKS_AT_A_TIME, true);
    private final JwtDecoder decoder;
    private final SecuritySettings.Oidc settings;

    OidcTokens(JwtDecoder decoder, SecuritySettings.Oidc settings) {
        this.decoder = decoder;
        this.settings = settings;
    }

    /** The result is empty for what is no token, so that a mistyped API key never causes a call to the issuer. */
    Optional<AuthenticatedCaller> identify(String token) {
        if (!SIGNED_TOKEN.matcher(token).matches()) {
            return Optional.empty();
        }
        Map<String, Object> claims = verify(token);
        if (!(claim(claims, settings.nameClaim()) instanceof String name)) {
            throw ProblemCode.UNAUTHENTICATED.because(
                    "The token has no claim '" + settings.nameClaim() + "' to name its caller.");
        }
        Map<NameScope, List<String>> granted = new EnumMap<>(NameScope.class);
        for (NameScope scope : NameScope.values()) {
            Object names = claim(claims, settings.claimPrefix() + scope.setting());
            if (names != null) {
                granted.put(scope, texts(names));
            }
        }
        return Optional.of(new AuthenticatedCaller(name, roleOf(claims), granted));
    }

    private Map<String, Object> verify(String token) {
        if (!mayCheck()) {
            throw issuerUnavailable();
        }
        try {
            return decoder.decode(token).getClaims();
        } catch (JwtValidationException e) {
            throw ProblemCode.UNAUTHENTICATED.because("The token is not valid: "
                    + e.getErrors().stream().map(OAuth2Error::getDescription).collect(Collectors.joining("; "))
                    + ". Get a new one for this service's audience.");
        } catch (BadJwtException e) {
            throw ProblemCode.UNAUTHENTICATED.because("The token is malformed, or not signed by the issuer.");
        } catch (JwtException | JwtDecoderInitializationException e) {
            LOG.warn(
                    "The issuer's signing keys cannot be fetched: {}",
                    AuditFilter.printable(
                            NestedExceptionUtils.getMostSpecificCause(e).toString()));
            throw issuerUnavailable();
        } finally {
            checks.release();
        }
    }

    private boolean mayCheck() {
        try {
            return checks.tryAcquire(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private static Problem issuerUnavailable() {
        return ProblemCode.ISSUER_UNAVAILABLE.because("The issuer's signing keys cannot be fetched. Try again shortly,"
                + " or check " + SecuritySettings.JWT + ".issuer-uri. API keys still work.");
    }

    private Role roleOf(Map<String, Object> claims) {
        List<String> held = texts(claim(claims, settings.rolesClaim()));
        for (Role role : Role.values()) {
            if (settings.valuesFor(role).stream()
                    .anyMatch(value -> held.stream().anyMatch(value::equalsIgnoreCase))) {
                return role;
            }
        }
        throw ProblemCode.FORBIDDEN.because("The token is valid, but its claim '" + settings.rolesClaim()
                + "' grants no role here. Have the issuer add one.");
    }

    /** Finds the claim of that name (some are URLs, with dots), or else a path such as {@code realm_access.roles}. */
    private static @Nullable Object claim(Map<?, ?> claims, String name) {
        int dot = name.indexOf('.');
        if (dot < 0 || claims.containsKey(name)) {
            return claims.get(name);
        }
        return claims.get(name.substring(0, dot)) instanceof Map<?, ?> nested
                ? claim(nested, name.substring(dot + 1))
                : null;
    }

    /** Reads a list, or one text with spaces or commas as in {@code scope}. */
    private static List<String> texts(@Nullable Object claim) {
        if (claim instanceof Collection<?> values) {
            return values.stream().map(String::valueOf).toList();
        }
        return claim instanceof String text ? List.of(text.split("[\\s,]+")) : List.of();
    }
}
