package dev.tidemark.api.security;

import static dev.tidemark.api.security.KeyedService.anonymous;
import static dev.tidemark.api.security.KeyedService.as;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.io.ClassPathResource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.web.servlet.handler.AbstractUrlHandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/**
 * Calls every route that Spring knows as every kind of caller, and holds the answers against {@code routes.txt}. A new
 * route fails here until both that list and {@link AccessRules} say who may call it.
 */
class EveryRouteIT extends ServiceTest {
    private static final Pattern VARIABLE = Pattern.compile("\\{\\*?(\\w+)[^}]*}");
    private static final Set<String> CONFINING_LISTS =
            Set.of("entities", "subscriptions", "monitor", "staging-areas", "characteristics", "replications");

    @Autowired
    private List<RequestMappingInfoHandlerMapping> controllers;

    @Autowired
    private List<AbstractUrlHandlerMapping> resources;

    @Test
    void everyRouteIsListedAndNothingElse() throws IOException {
        assertThat(routes())
                .containsExactlyInAnyOrderElementsOf(expectedCallers().keySet());
    }

    @Test
    void everyRouteOfTheApiHasARule() {
        AccessRules rules = new AccessRules(false);

        assertThat(routes())
                .filteredOn(route -> route.contains(" /api/"))
                .filteredOn(route -> rules.ruleFor(new MockHttpServletRequest(method(route), path(route, -1)))
                        .isEmpty())
                .isEmpty();
    }

    @Test
    void everyRouteLetsInExactlyTheListedCallers() throws IOException {
        Map<String, Api> callers = Map.of(
                "anyone", anonymous(),
                "viewer", as(KeyedService.VIEWER),
                "consumer", as(KeyedService.CONSUMER),
                "admin", as(KeyedService.ADMIN));
        SoftAssertions softly = new SoftAssertions();
        expectedCallers()
                .forEach((route, allowed) -> callers.forEach((name, caller) -> {
                    int status = caller.root()
                            .send(method(route), path(route, -1), null)
                            .status();
                    if (allowed.contains(name) || allowed.contains("anyone")) {
                        softly.assertThat(status).as("%s as %s", route, name).isNotIn(401, 403, 500);
                    } else {
                        softly.assertThat(status)
                                .as("%s as %s", route, name)
                                .isEqualTo(name.equals("anyone") ? 401 : 403);
                    }
                }));
        softly.assertAll();
    }

    /** Goes by position, not by the variables' names, so that a rule with a misspelt variable is caught. */
    @Test
    void noRouteLetsAConsumerUseAnotherCallersName() {
        SoftAssertions softly = new SoftAssertions();
        for (String route : routes()) {
            List<String> segments = List.of(route.split("/"));
            int list = route.contains(" /api/") ? 3 : 1;
            if (segments.size() <= list + 1 || !CONFINING_LISTS.contains(segments.get(list))) {
                continue;
            }
            int names = Set.of("subscriptions", "monitor").contains(segments.get(list)) ? 2 : 1;
            for (int foreign = 0; foreign < names; foreign++) {
                Response answer = as(KeyedService.CONSUMER).root().send(method(route), path(route, foreign), null);
                softly.assertThat(answer.status()).as("%s", answer).isEqualTo(403);
            }
        }
        softly.assertAll();
    }

    private Set<String> routes() {
        Stream<String> handlers = controllers.stream()
                .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                .flatMap(EveryRouteIT::routesOf);
        Stream<String> files = resources.stream()
                .flatMap(mapping -> mapping.getHandlerMap().keySet().stream())
                // These are springdoc's special cases within /swagger-ui/** and /webjars/**.
                .filter(pattern -> !pattern.matches("/(swagger-ui|webjars)/\\*\\w.*"))
                .map(pattern -> "GET " + pattern);
        return Stream.concat(handlers, files)
                .map(route -> VARIABLE.matcher(route).replaceAll("{}"))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Stream<String> routesOf(RequestMappingInfo mapping) {
        List<String> methods = mapping.getMethodsCondition().getMethods().stream()
                .map(Enum::name)
                .toList();
        return (methods.isEmpty() ? List.of("GET") : methods)
                .stream().flatMap(method -> mapping.getPatternValues().stream().map(pattern -> method + " " + pattern));
    }

    private static Map<String, List<String>> expectedCallers() throws IOException {
        return new ClassPathResource("routes.txt", EveryRouteIT.class)
                .getContentAsString(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> List.of(line.split(" +")))
                .collect(Collectors.toMap(
                        words -> words.get(0) + " " + words.get(1), words -> words.subList(2, words.size())));
    }

    private static String method(String route) {
        return route.split(" ")[0];
    }

    /** Nothing by these names exists, so no call changes anything. All but the foreign one are the consumer's. */
    private static String path(String route, int foreign) {
        AtomicInteger position = new AtomicInteger();
        return Pattern.compile("\\{}")
                .matcher(route.split(" ")[1].replace("**", "absent"))
                .replaceAll(variable -> position.getAndIncrement() == foreign ? "foreign" : "own-absent");
    }
}
