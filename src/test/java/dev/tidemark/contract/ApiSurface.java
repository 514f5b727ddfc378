package dev.tidemark.contract;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;

/**
 * What a client can rely on in an OpenAPI document: each route with its parameters and the fields that go in and come
 * out. Fields are named by their path, so renaming a Java class changes nothing.
 */
record ApiSurface(Map<String, Set<String>> routes) {
    private static final String INDENT = "  ";

    static ApiSurface of(JsonNode document) {
        Map<String, Set<String>> routes = new TreeMap<>();
        forEachOperation(document, (route, operation) -> {
            Set<String> facts = new TreeSet<>();
            for (JsonNode parameter : operation.path("parameters")) {
                if (!parameter.path("in").asString().equals("path")) {
                    facts.add(parameter.path("in").asString() + " "
                            + parameter.path("name").asString());
                }
            }
            for (JsonNode content : operation.at("/requestBody/content")) {
                fields(document, content.path("schema"), "", Set.of()).forEach(field -> facts.add("in " + field));
            }
            operation.path("responses").forEachEntry((status, response) -> {
                if (status.startsWith("2")) {
                    for (JsonNode content : response.path("content")) {
                        fields(document, content.path("schema"), "", Set.of())
                                .forEach(field -> facts.add("out " + field));
                    }
                }
            });
            routes.put(route, facts);
        });
        return new ApiSurface(routes);
    }

    static void forEachOperation(JsonNode document, BiConsumer<String, JsonNode> action) {
        document.path("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry((method, operation) -> action.accept(
                        method.toUpperCase(Locale.ROOT) + " " + path.replaceAll("\\{\\w+}", "{}"), operation)));
    }

    static ApiSurface parse(String text) {
        Map<String, Set<String>> routes = new TreeMap<>();
        Set<String> facts = new TreeSet<>();
        for (String line : text.lines().toList()) {
            if (line.startsWith(INDENT)) {
                facts.add(line.strip());
            } else {
                facts = new TreeSet<>();
                routes.put(line, facts);
            }
        }
        return new ApiSurface(routes);
    }

    String print() {
        StringBuilder text = new StringBuilder();
        routes.forEach((route, facts) -> {
            text.append(route).append('\n');
            facts.forEach(fact -> text.append(INDENT).append(fact).append('\n'));
        });
        return text.toString();
    }

    List<String> lostSince(ApiSurface earlier) {
        List<String> lost = new ArrayList<>();
        earlier.routes.forEach((route, facts) -> {
            if (routes.containsKey(route)) {
                facts.stream()
                        .filter(fact -> !routes.get(route).contains(fact))
                        .forEach(fact -> lost.add(route + ": " + fact));
            } else {
                lost.add(route);
            }
        });
        return lost;
    }

    private static List<String> fields(JsonNode document, JsonNode schema, String path, Set<String> enclosing) {
        if (schema.has("$ref")) {
            String reference = schema.get("$ref").asString();
            Set<String> deeper = new HashSet<>(enclosing);
            return deeper.add(reference)
                    ? fields(document, document.at(reference.substring(1)), path, deeper)
                    : List.of(path + " object");
        }
        List<String> fields = new ArrayList<>();
        if (schema.has("items")) {
            fields.addAll(fields(document, schema.get("items"), path + "[]", enclosing));
        }
        schema.path("properties")
                .forEachEntry((name, property) -> fields.addAll(
                        fields(document, property, path.isEmpty() ? name : path + "." + name, enclosing)));
        for (String choice : List.of("oneOf", "anyOf", "allOf")) {
            schema.path(choice).forEach(option -> fields.addAll(fields(document, option, path, enclosing)));
        }
        JsonNode type = schema.path("type").isArray() ? schema.at("/type/0") : schema.path("type");
        if (fields.isEmpty() && !path.isEmpty() && !type.asString().equals("null")) {
            fields.add((path + " " + type.asString()).strip());
        }
        return fields;
    }
}
