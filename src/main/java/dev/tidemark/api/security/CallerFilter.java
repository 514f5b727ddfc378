package dev.tidemark.api.security;

import dev.tidemark.http.Caller;
import dev.tidemark.observability.monitor.ProblemPage;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Function;
import org.slf4j.MDC;
import org.springframework.http.HttpHeaders;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.springframework.web.filter.OncePerRequestFilter;

/** Tells Spring Security, the controllers and the log who calls. Whether anybody must is for the rules to say. */
final class CallerFilter extends OncePerRequestFilter {
    private static final String REFUSAL = CallerFilter.class.getName() + ".refusal";
    private static final Caller NOBODY =
            new Caller("anonymous", subscriber -> false, entity -> false, replication -> false);

    private final Function<HttpServletRequest, AuthenticatedCaller> identify;

    CallerFilter(Function<HttpServletRequest, AuthenticatedCaller> identify) {
        this.identify = identify;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        AuthenticatedCaller identity;
        try {
            identity = identify.apply(request);
        } catch (Problem refusal) {
            request.setAttribute(REFUSAL, refusal);
            request.setAttribute(Caller.ATTRIBUTE, NOBODY);
            chain.doFilter(request, response);
            return;
        }
        request.setAttribute(Caller.ATTRIBUTE, identity.caller());
        SecurityContextHolder.setContext(new SecurityContextImpl(new PreAuthenticatedAuthenticationToken(
                identity, "", AuthorityUtils.createAuthorityList("ROLE_" + identity.role()))));
        MDC.put("caller", AuditFilter.printable(identity.name()));
        try {
            chain.doFilter(request, response);
        } finally {
            MDC.remove("caller");
        }
    }

    /** Answers a request that needs a caller and has none. */
    static void challenge(ProblemPage page, HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        Problem refusal = (Problem) request.getAttribute(REFUSAL);
        if (refusal.code() == ProblemCode.UNAUTHENTICATED) {
            if (!isFromScript(request)) {
                response.addHeader(HttpHeaders.WWW_AUTHENTICATE, Caller.BASIC_CHALLENGE);
            }
            response.addHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"Tidemark\"");
        }
        page.refuse(refusal, request, response);
    }

    /** Swagger UI and a page that refreshes itself show the refusal, which the browser's login box would cover. */
    private static boolean isFromScript(HttpServletRequest request) {
        return request.getHeader("Tidemark-Refresh") != null
                || String.valueOf(request.getHeader(HttpHeaders.REFERER)).contains("/swagger-ui");
    }
}
