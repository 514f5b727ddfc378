package dev.tidemark.api.security;

import static dev.tidemark.api.security.Access.ADMINS;
import static dev.tidemark.api.security.Access.EVERY_ROLE;
import static dev.tidemark.api.security.Access.OVERSEERS;
import static dev.tidemark.api.security.Access.OWNERS;
import static dev.tidemark.api.security.Access.PUBLIC;
import static org.springframework.http.HttpMethod.DELETE;
import static org.springframework.http.HttpMethod.GET;
import static org.springframework.http.HttpMethod.HEAD;
import static org.springframework.http.HttpMethod.POST;
import static org.springframework.http.HttpMethod.PUT;

import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * Who may call each route. API routes are named one by one, with no wildcard, so that a new one inherits nothing: what
 * is not named here is refused to all but admins, for whom a mistyped path stays a 404.
 */
final class AccessRules {
    private static final String API = "/api/v1";
    private static final String ENTITY = API + "/entities/{entity}";
    private static final String SUBSCRIPTION = API + "/subscriptions/{entity}/{subscriber}";
    private static final String RUN = SUBSCRIPTION + "/runs/{run}";
    private static final String REPLICATION = API + "/replications/{replication}";
    private static final String AREA = API + "/staging-areas/{area}";
    private static final String CHARACTERISTIC = API + "/characteristics/{characteristic}";

    private final List<Rule> rules = new ArrayList<>();

    AccessRules(boolean publicMetrics) {
        pages();
        allow(publicMetrics ? PUBLIC : OVERSEERS, GET, "/actuator/prometheus");
        definitions();
        subscriptions();
        targets();
        iceberg();
        replications();
    }

    private void pages() {
        allow(PUBLIC, GET, "/actuator/health/**", "/livez", "/readyz");
        allow(PUBLIC, GET, "/swagger-ui.html", "/swagger-ui/**", "/v3/api-docs/**", "/v3/api-docs.yaml");
        allow(PUBLIC, GET, "/webjars/**", "/assets/**", "/manual/**", "/favicon.ico", "/signed-out");
        allow(EVERY_ROLE, GET, "/", "/monitor/{entity}/{subscriber}", "/monitor/{entity}/{subscriber}/target");
        allow(OVERSEERS, GET, "/actuator", "/actuator/info");
    }

    private void definitions() {
        allow(OVERSEERS, GET, API + "/connections", API + "/connections/{connection}/tables");
        allow(EVERY_ROLE, GET, API + "/entities", ENTITY);
        allow(OVERSEERS, GET, ENTITY + "/authorization", ENTITY + "/capture-script");
        allow(OWNERS, GET, ENTITY + "/preview", ENTITY + "/export");
        allow(ADMINS, PUT, ENTITY);
        allow(ADMINS, DELETE, ENTITY);
    }

    private void subscriptions() {
        allow(EVERY_ROLE, GET, API + "/subscriptions", SUBSCRIPTION, SUBSCRIPTION + "/runs");
        allow(EVERY_ROLE, GET, RUN, RUN + "/result", RUN + "/packages");
        allow(OWNERS, GET, RUN + "/rows", RUN + "/packages/{package}", SUBSCRIPTION + "/recovery");
        allowRoutine(SUBSCRIPTION + "/delta", SUBSCRIPTION + "/runs", RUN + "/ack");
        allow(OWNERS, POST, RUN + "/cancel", SUBSCRIPTION + "/pause", SUBSCRIPTION + "/resume");
        allow(OWNERS, POST, SUBSCRIPTION + "/reinit", SUBSCRIPTION + "/rewind");
        allow(OWNERS, PUT, SUBSCRIPTION);
        allow(OWNERS, DELETE, SUBSCRIPTION);
        allow(ADMINS, PUT, SUBSCRIPTION + "/pointer");
    }

    private void targets() {
        allow(EVERY_ROLE, GET, API + "/targets", SUBSCRIPTION + "/target", AREA, CHARACTERISTIC);
        allowRoutine(SUBSCRIPTION + "/target/apply");
        allow(ADMINS, PUT, SUBSCRIPTION + "/target", AREA, CHARACTERISTIC);
        allow(ADMINS, DELETE, SUBSCRIPTION + "/target", AREA, CHARACTERISTIC, CHARACTERISTIC + "/pending");
        allow(OVERSEERS, GET, API + "/staging-areas", API + "/characteristics");
        allow(OVERSEERS, GET, API + "/change-runs", API + "/change-runs/{changeRun}");
        allow(EVERY_ROLE, GET, AREA + "/tables", CHARACTERISTIC + "/pending/counts");
        allow(EVERY_ROLE, GET, AREA + "/parameters", AREA + "/cycles", AREA + "/cycles/{cycle}");
        allow(OWNERS, POST, AREA + "/cycles", AREA + "/cycles/{cycle}/complete", AREA + "/cycles/{cycle}/fail");
        allow(OWNERS, GET, AREA + "/tables/{table}/rows");
        allowRoutine(AREA + "/tables/{table}/processed");
        allow(OWNERS, GET, CHARACTERISTIC + "/records", CHARACTERISTIC + "/pending");
        allow(OWNERS, GET, CHARACTERISTIC + "/hierarchies/{hierarchy}");
        allow(ADMINS, POST, API + "/change-runs");
    }

    private void replications() {
        String run = REPLICATION + "/runs/{run}";
        allow(EVERY_ROLE, GET, API + "/replications", REPLICATION, REPLICATION + "/runs", run);
        allow(OVERSEERS, GET, REPLICATION + "/authorization", REPLICATION + "/capture-script");
        String part = run + "/parts/{part}";
        allow(OWNERS, GET, part, part + "/rows", part + "/packages", part + "/packages/{package}");
        allowRoutine(REPLICATION + "/runs", run + "/ack");
        allow(
                OWNERS,
                POST,
                REPLICATION + "/pause",
                REPLICATION + "/resume",
                REPLICATION + "/reinit",
                REPLICATION + "/verify");
        allow(ADMINS, POST, REPLICATION + "/admit");
        allow(ADMINS, PUT, REPLICATION);
        allow(ADMINS, DELETE, REPLICATION);
    }

    /** A table's metadata has the bounds of its columns, which are values of rows. */
    private void iceberg() {
        String namespaces = "/iceberg/v1/{lake}/namespaces";
        allow(
                EVERY_ROLE,
                GET,
                "/iceberg/v1/config",
                namespaces,
                namespaces + "/{namespace}",
                namespaces + "/{namespace}/tables");
        allow(OWNERS, GET, namespaces + "/{namespace}/tables/{table}");
    }

    private void allow(Access access, HttpMethod method, String... paths) {
        for (String path : paths) {
            rules.add(new Rule(method, PathPatternParser.defaultInstance.parse(path), access, false));
        }
    }

    /** Allows the calls that a reader posts all day, which the audit log leaves out. */
    private void allowRoutine(String... paths) {
        for (String path : paths) {
            rules.add(new Rule(POST, PathPatternParser.defaultInstance.parse(path), OWNERS, true));
        }
    }

    boolean isPublic(HttpServletRequest request) {
        return accessTo(request) == PUBLIC;
    }

    boolean isRoutine(HttpServletRequest request) {
        return methodOf(request).equals(GET)
                || ruleFor(request).filter(Rule::routine).isPresent();
    }

    /** Says why this caller may not make this request. The result is empty if it may. */
    Optional<String> objection(AuthenticatedCaller caller, HttpServletRequest request) {
        List<Role> roles = accessTo(request).roles();
        if (!roles.contains(caller.role())) {
            return Optional.of("'%s' has the role %s, and this call needs %s."
                    .formatted(
                            caller.name(),
                            caller.role(),
                            roles.stream().map(Role::name).collect(Collectors.joining(" or "))));
        }
        Map<String, String> names = ruleFor(request)
                .map(rule -> rule.path().matchAndExtract(pathOf(request)))
                .map(PathPattern.PathMatchInfo::getUriVariables)
                .orElse(Map.of());
        for (NameScope scope : NameScope.values()) {
            String name = names.get(scope.pathVariable());
            if (name != null && !caller.reaches(scope, name)) {
                return Optional.of("'%s' may not use the %s '%s'. An admin can add it to the caller's %s."
                        .formatted(caller.name(), scope.pathVariable(), name, scope.setting()));
            }
        }
        return Optional.empty();
    }

    Optional<Rule> ruleFor(HttpServletRequest request) {
        HttpMethod method = methodOf(request);
        PathContainer path = pathOf(request);
        return rules.stream()
                .filter(rule -> rule.method().equals(method) && rule.path().matches(path))
                .findFirst();
    }

    private Access accessTo(HttpServletRequest request) {
        return ruleFor(request).map(Rule::access).orElse(ADMINS);
    }

    /** Spring MVC answers a HEAD with the handler of the GET. */
    private static HttpMethod methodOf(HttpServletRequest request) {
        HttpMethod method = HttpMethod.valueOf(request.getMethod());
        return method.equals(HEAD) ? GET : method;
    }

    private static PathContainer pathOf(HttpServletRequest request) {
        return RequestPath.parse(request.getRequestURI(), request.getContextPath())
                .pathWithinApplication();
    }

    record Rule(HttpMethod method, PathPattern path, Access access, boolean routine) {}
}
