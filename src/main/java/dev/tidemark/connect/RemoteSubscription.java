package dev.tidemark.connect;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The service's calls on one subscription. */
final class RemoteSubscription {
    /** What a PUT takes of all that a GET gives. */
    private static final Set<String> DEFINITION = Set.of(
            "initMode",
            "initFilters",
            "startPointer",
            "columns",
            "filters",
            "packageRows",
            "packageBytes",
            "operationField",
            "changeTimeField",
            "schedule",
            "retention",
            "spill");

    private final ServiceClient service;
    private final String entity;
    private final String subscriber;
    private final String path;

    RemoteSubscription(ServiceClient service, String entity, String subscriber) {
        this.service = service;
        this.entity = entity;
        this.subscriber = subscriber;
        path = "/subscriptions/" + entity + "/" + subscriber;
    }

    String entity() {
        return entity;
    }

    /**
     * Connect finds an offset by this map's JSON, byte for byte, and its REST API writes that from a default HashMap.
     * {@code Map.of} has another order in every JVM, so that a restarted worker would find no offset.
     */
    Map<String, String> partition() {
        Map<String, String> partition = new HashMap<>();
        partition.put("entity", entity);
        partition.put("subscriber", subscriber);
        return partition;
    }

    boolean exists() {
        return service.find(path).isPresent();
    }

    /** One that the connector has yet to register will. */
    boolean spills() {
        return service.find(path)
                .map(found -> found.path("spill").asBoolean(true))
                .orElse(true);
    }

    /** Sets the given fields, and keeps what an administrator has chosen for the others, such as the retention. */
    void register(ObjectNode fields, boolean reinit) {
        ObjectNode definition = ServiceClient.JSON.createObjectNode();
        service.find(path).ifPresent(found -> definition.setAll(found.asObject().retain(DEFINITION)));
        if (fields.has("initMode") && !fields.get("initMode").equals(definition.get("initMode"))) {
            definition.remove(List.of("initFilters", "startPointer"));
        }
        service.call("PUT", path + (reinit ? "?reinit=true" : ""), definition.setAll(fields));
    }

    void reinit() {
        service.call("POST", path + "/reinit", null);
    }

    /** Starts a run or resumes the failed one. It may still be going on return. */
    RemoteRun startRun() {
        return toRun(service.call("POST", path + "/runs", null));
    }

    RemoteRun run(long number) {
        return toRun(service.call("GET", path + "/runs/" + number, null));
    }

    Optional<RemoteRun> findRun(long number) {
        return service.find(path + "/runs/" + number).map(RemoteSubscription::toRun);
    }

    Optional<RemoteRun> newestRun() {
        return newestRun(run -> true);
    }

    Optional<RemoteRun> newestRun(Predicate<RemoteRun> wanted) {
        return newestFirst().filter(wanted).findFirst();
    }

    /** Oldest first. Fails if a run that was made after the given one has a number that was seen before. */
    Iterable<RemoteRun> runsAfter(@Nullable RemoteRun seen) {
        Deque<RemoteRun> runs = new ArrayDeque<>();
        newestFirst().takeWhile(run -> seen == null || follows(run, seen)).forEachOrdered(run -> {
            // A quiet table leaves thousands of empty runs. The newest is enough to get past them.
            if (runs.isEmpty() || run.rows() > 0 || !run.isConfirmed()) {
                runs.push(run);
            }
        });
        return runs;
    }

    private boolean follows(RemoteRun run, RemoteRun seen) {
        if (run.number() <= seen.number() && run.createdAt().isAfter(seen.createdAt())) {
            throw new ConnectException("%s cannot go on behind run %d: %s. %s"
                    .formatted(this, seen.number(), Offset.RUN_NUMBER_REUSED, Offset.HOW_TO_RESET));
        }
        return run.number() > seen.number();
    }

    Optional<Long> rowsOfPackage(long run, long pack) {
        return service.list(path + "/runs/" + run + "/packages")
                .filter(found -> found.path("number").asLong() == pack)
                .map(found -> found.path("rows").asLong())
                .findFirst();
    }

    Download openPackage(long run, long pack) {
        return service.openRows("GET", path + "/runs/" + run + "/packages/" + pack);
    }

    Download openDelta() {
        return service.openRows("POST", path + "/delta");
    }

    void acknowledgeThrough(long run) {
        service.call("POST", path + "/runs/" + run + "/ack?through=true", null);
    }

    private Stream<RemoteRun> newestFirst() {
        return service.list(path + "/runs").map(RemoteSubscription::toRun);
    }

    private static RemoteRun toRun(JsonNode run) {
        return ServiceClient.JSON.treeToValue(run, RemoteRun.class);
    }

    @Override
    public String toString() {
        return "Subscription " + entity + "/" + subscriber;
    }
}
