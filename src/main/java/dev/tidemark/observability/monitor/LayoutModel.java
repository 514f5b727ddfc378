package dev.tidemark.observability.monitor;

import dev.tidemark.http.Caller;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;

/** The values that the layout of every page needs. */
final class LayoutModel {
    private static final List<String> ROLES = List.of("ADMIN", "CONSUMER", "VIEWER");

    private LayoutModel() {}

    static Map<String, Object> of(HttpServletRequest request, Clock clock) {
        return Map.of(
                "format", new DisplayFormat(clock.instant()),
                "caller", ((Caller) request.getAttribute(Caller.ATTRIBUTE)).name(),
                "role", roleOf(request).orElse(""),
                "canSignOut", StringUtils.startsWithIgnoreCase(request.getHeader(HttpHeaders.AUTHORIZATION), "Basic "));
    }

    /** The result is empty for a caller who is not signed in. */
    static Optional<String> roleOf(HttpServletRequest request) {
        return ROLES.stream().filter(request::isUserInRole).findFirst();
    }
}
