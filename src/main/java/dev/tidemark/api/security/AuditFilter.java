package dev.tidemark.api.security;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.StringUtils;
import org.springframework.web.filter.OncePerRequestFilter;

/** Logs every refusal and every attempt to change something, except a reader's routine calls. It logs no body. */
final class AuditFilter extends OncePerRequestFilter {
    private static final Logger AUDIT = LoggerFactory.getLogger("dev.tidemark.audit");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");
    private static final int LONGEST_TEXT = 300;

    private final AccessRules rules;

    AuditFilter(AccessRules rules) {
        this.rules = rules;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Authentication authentication = SecurityContextHolder.getContext().getAuthentication();
        int status = HttpStatus.INTERNAL_SERVER_ERROR.value();
        try {
            chain.doFilter(request, response);
            status = response.getStatus();
        } finally {
            if (authentication != null && authentication.getPrincipal() instanceof AuthenticatedCaller identity) {
                if (status == HttpStatus.FORBIDDEN.value() || !rules.isRoutine(request)) {
                    log(printable(identity.name()) + " (" + identity.role() + ")", request, status);
                }
            } else if (status >= HttpStatus.BAD_REQUEST.value()
                    && request.getHeader(HttpHeaders.AUTHORIZATION) != null) {
                log("an unknown caller", request, status);
            }
        }
    }

    private static void log(String who, HttpServletRequest request, int status) {
        // Only the queries of successful calls are known to hold options alone, and no key sent the wrong way.
        boolean withQuery = request.getQueryString() != null && status < HttpStatus.BAD_REQUEST.value();
        String path = printable(request.getRequestURI() + (withQuery ? "?" + request.getQueryString() : ""));
        AUDIT.atInfo()
                .addKeyValue("method", request.getMethod())
                .addKeyValue("path", path)
                .addKeyValue("status", status)
                .addKeyValue("address", request.getRemoteAddr())
                .log("{} {} by {} from {}: {}", request.getMethod(), path, who, request.getRemoteAddr(), status);
    }

    /** Keeps a caller's text from forging a line in the log. */
    static String printable(String text) {
        return UNPRINTABLE.matcher(StringUtils.truncate(text, LONGEST_TEXT)).replaceAll("?");
    }
}
