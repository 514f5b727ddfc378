package dev.tidemark.http;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.coyote.CloseNowException;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Closes a connection without the last chunk, so that no client takes half an answer for a whole one. It must happen
 * outside Spring MVC, which would swallow the exception and let the answer end in good order.
 */
@Component
class ConnectionBreaker extends OncePerRequestFilter {
    private static final String BREAK = ConnectionBreaker.class.getName() + ".break";

    static void breakAfter(HttpServletRequest request) {
        request.setAttribute(BREAK, true);
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        chain.doFilter(request, response);
        if (request.getAttribute(BREAK) != null) {
            throw new CloseNowException("The answer cannot be finished");
        }
    }
}
