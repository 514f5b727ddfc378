package dev.tidemark.observability.monitor;

import dev.tidemark.http.Caller;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.util.List;
import java.util.Map;

/** What every page needs beside its own content. */
final class PageFrame {
    private static final List<String> ROLES = List.of("ADMIN", "CONSUMER", "VIEWER");

    private PageFrame() {}

    static Map<String, Object> of(HttpServletRequest request, Clock clock) {
        return Map.of(
                "show", new Show(clock.instant()),
                "caller", ((Caller) request.getAttribute(Caller.ATTRIBUTE)).name(),
                "role", ROLES.stream().filter(request::isUserInRole).findFirst().orElseThrow());
    }
}
