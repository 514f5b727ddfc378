package dev.tidemark.api.security;

import dev.tidemark.http.ProblemWriter;
import dev.tidemark.problem.ProblemCode;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Keeps other sites' pages from acting through a user's browser, which sends cached Basic credentials by itself and
 * can reach loopback. Programs send none of the headers that count here, so they need no CSRF token.
 */
final class OriginFilter extends OncePerRequestFilter {
    private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS");
    private static final Set<String> OWN_SITE = Set.of("same-origin", "none");

    /** Only the spelling counts, because DNS rebinding makes a foreign name resolve to loopback. */
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)(?:localhost|127(?:\\.\\d{1,3}){3}|\\[::1]|\\[0:0:0:0:0:0:0:1])(?::\\d+)?");

    private final boolean keyless;

    OriginFilter(boolean keyless) {
        this.keyless = keyless;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        String host = Objects.requireNonNullElse(request.getHeader(HttpHeaders.HOST), "localhost");
        if (keyless && !LOOPBACK.matcher(host).matches()) {
            refuse(
                    "With no API keys and no issuer, Tidemark answers only as localhost. Set"
                            + " tidemark.security.keys.<id>.secret and .role to use another name.",
                    request,
                    response);
        } else if ((keyless && hasForeignOrigin(request, host)) || isCrossSiteChange(request, host)) {
            refuse("A page of another origin may not call Tidemark through a browser.", request, response);
        } else {
            chain.doFilter(request, response);
        }
    }

    private boolean isCrossSiteChange(HttpServletRequest request, String host) {
        if (SAFE_METHODS.contains(request.getMethod())) {
            return false;
        }
        // Browsers send Sec-Fetch-Site only over HTTPS and to loopback.
        String site = request.getHeader("Sec-Fetch-Site");
        return site == null ? hasForeignOrigin(request, host) : !OWN_SITE.contains(site);
    }

    private boolean hasForeignOrigin(HttpServletRequest request, String host) {
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (origin == null) {
            return false;
        }
        String authority = origin.replaceFirst("^https?://", "");
        return !withOneLoopbackName(authority).equalsIgnoreCase(withOneLoopbackName(host))
                && (keyless || !authority.equalsIgnoreCase(request.getHeader("X-Forwarded-Host")));
    }

    private static String withOneLoopbackName(String authority) {
        return authority.replaceFirst("^127\\.0\\.0\\.1(?=:|$)", "localhost");
    }

    private static void refuse(String detail, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        ProblemWriter.write(ProblemCode.FORBIDDEN.because(detail), request, response);
    }
}
