package dev.tidemark.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A reader's copy of an entity, built only from deltas. Without key columns it appends, as for ADDITIVE. */
public final class Replica {
    private final Api api;
    private final String subscription;
    private final List<String> key;
    private final Map<Object, JsonNode> rows = new LinkedHashMap<>();

    public Replica(Api api, String entity, String subscriber, String... key) {
        this.api = api;
        this.subscription = "/subscriptions/" + entity + "/" + subscriber;
        this.key = List.of(key);
    }

    /** The subscription's path. */
    public String path() {
        return subscription;
    }

    /** Reads, applies and confirms runs until it has one that is new. Gives their rows, {@code _op} included. */
    public List<JsonNode> sync() {
        return sync("");
    }

    /** With a query string for {@code delta}, such as {@code ?packageRows=10}. */
    public List<JsonNode> sync(String query) {
        List<JsonNode> received = new ArrayList<>();
        Response delta;
        do {
            delta = api.post(subscription + "/delta" + query);
            received.addAll(apply(delta));
            api.post(subscription + "/runs/" + delta.run() + "/ack").expect(200);
        } while ("true".equals(delta.header("Tidemark-More")));
        return received;
    }

    /** Applies one run's rows without confirming it. */
    public List<JsonNode> apply(Response run) {
        List<JsonNode> changes = run.rows();
        if ("true".equals(run.header("Tidemark-Replace"))) {
            rows.clear();
        }
        Set<Object> seen = new HashSet<>();
        for (JsonNode change : changes) {
            Object id = identify(change);
            if (!seen.add(id)) {
                throw new AssertionError("Run " + run.run() + " holds the key " + id + " twice");
            }
            ObjectNode row = (ObjectNode) change.deepCopy();
            switch (row.required("_op").asString()) {
                case "U" -> rows.put(id, row.without("_op"));
                case "D" -> rows.remove(id);
                default -> throw new AssertionError("Unknown operation in " + change);
            }
        }
        return changes;
    }

    /** The present rows, without {@code _op}. */
    public List<JsonNode> rows() {
        return List.copyOf(rows.values());
    }

    public int size() {
        return rows.size();
    }

    /** Fails unless the copy holds exactly the rows and columns of the query. */
    public void assertMatches(TestDatabase source, String query) {
        try (Connection connection = source.connect()) {
            assertMatches(connection, query);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The same on any vendor's connection, whose time zone it sets to UTC. */
    public void assertMatches(Connection source, String query) throws SQLException {
        Map<Object, Integer> surplus = new LinkedHashMap<>();
        rows.values().forEach(row -> surplus.merge(PlainRows.of(row), 1, Integer::sum));
        PlainRows.of(source, query).forEach(row -> surplus.merge(row, -1, Integer::sum));
        List<Object> missing = rowsWhere(surplus, count -> count < 0);
        List<Object> extra = rowsWhere(surplus, count -> count > 0);
        if (!missing.isEmpty() || !extra.isEmpty()) {
            throw new AssertionError("The copy of %s lacks %d rows: %s%nand has %d that the source has not: %s"
                    .formatted(subscription, missing.size(), some(missing), extra.size(), some(extra)));
        }
    }

    private Object identify(JsonNode row) {
        return key.isEmpty()
                ? new Object()
                : key.stream().map(column -> row.required(column).toString()).toList();
    }

    private static List<Object> rowsWhere(Map<Object, Integer> counts, Predicate<Integer> test) {
        return counts.keySet().stream()
                .filter(row -> test.test(counts.get(row)))
                .toList();
    }

    private static List<Object> some(List<Object> rows) {
        return rows.subList(0, Math.min(rows.size(), 5));
    }
}
