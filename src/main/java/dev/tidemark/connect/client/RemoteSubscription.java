package dev.tidemark.connect.client;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The service's calls on one subscription. */
public final class RemoteSubscription {
    /** These are the fields of a GET that a PUT takes back. */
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
            "spill",
            "onGap",
            "versions");

    private final ServiceClient service;
    private final String entity;
    private final String subscriber;
    private final String path;

    public RemoteSubscription(ServiceClient service, String entity, String subscriber) {
        this.service = service;
        this.entity = entity;
        this.subscriber = subscriber;
        path = "/subscriptions/" + entity + "/" + subscriber;
    }

    public String entity() {
        return entity;
    }

    /**
     * Connect finds an offset by this map's JSON, byte for byte, and its REST API writes that from a default HashMap.
     * {@code Map.of} has another order in every JVM, so that a restarted worker would find no offset.
     */
    public Map<String, String> partition() {
        Map<String, String> partition = new HashMap<>();
        partition.put("entity", entity);
        partition.put("subscriber", subscriber);
        return partition;
    }

    public boolean exists() {
        return service.find(path).isPresent();
    }

    /** Whether it was dropped and registered again since this time, so that its runs do not continue the earlier ones. */
    public boolean wasCreatedAfter(Instant time) {
        return Instant.parse(service.call("GET", path, null).path("createdAt").asString())
                .isAfter(time);
    }

    /** Whether a run that replaces all rows has come after the given run, or will be the next. */
    public boolean isReplacedAfter(long run) {
        // The order matters: a load that completes between the two calls is seen by the second.
        JsonNode state = service.call("GET", path, null);
        return state.hasNonNull("pendingReload")
                || !state.hasNonNull("pointer")
                || newestFirst()
                        .takeWhile(later -> later.number() > run)
                        .anyMatch(later -> later.isComplete() && later.replace());
    }

    /** Whether the connector has confirmed any row since the subscription last started over. */
    public boolean hasDeliveredRows() {
        return exists()
                && newestRun(run -> run.hasConfirmedRows()
                                || (run.isComplete() && run.type().equals("INIT")))
                        .filter(RemoteRun::hasConfirmedRows)
                        .isPresent();
    }

    /** A subscription that is yet to be registered counts as spilling, which is the default. */
    public boolean spills() {
        return service.find(path)
                .map(found -> found.path("spill").asBoolean(true))
                .orElse(true);
    }

    /** Sets the given fields, and keeps what an administrator has chosen for the others, such as the retention. */
    public void register(ObjectNode fields, boolean deletesOnReplace, boolean reinit) {
        ObjectNode definition = ServiceClient.JSON.createObjectNode();
        service.find(path).ifPresent(found -> definition.setAll(found.asObject().retain(DEFINITION)));
        if (fields.has("initMode") && !fields.get("initMode").equals(definition.get("initMode"))) {
            definition.remove(List.of("initFilters", "startPointer"));
        }
        if (deletesOnReplace
                && !service.call("GET", "/entities/" + entity, null).path("key").isEmpty()) {
            definition.put("deletesOnReplace", true);
        }
        service.call("PUT", path + (reinit ? "?reinit=true" : ""), definition.setAll(fields));
    }

    public void reinit() {
        service.call("POST", path + "/reinit", null);
    }

    /** Starts a run or resumes the failed one. It may still be going on return. */
    public RemoteRun startRun() {
        return toRun(service.call("POST", path + "/runs", null));
    }

    public RemoteRun run(long number) {
        return toRun(service.call("GET", path + "/runs/" + number, null));
    }

    public Optional<RemoteRun> findRun(long number) {
        return service.find(path + "/runs/" + number).map(RemoteSubscription::toRun);
    }

    public Optional<RemoteRun> newestRun() {
        return newestRun(run -> true);
    }

    public Optional<RemoteRun> newestRun(Predicate<RemoteRun> wanted) {
        return newestFirst().filter(wanted).findFirst();
    }

    public Optional<Long> rowsOfPackage(long run, long pack) {
        return service.list(path + "/runs/" + run + "/packages")
                .filter(found -> found.path("number").asLong() == pack)
                .map(found -> found.path("rows").asLong())
                .findFirst();
    }

    public Download openPackage(long run, long pack) {
        return service.openRows("GET", path + "/runs/" + run + "/packages/" + pack);
    }

    public Download openDelta() {
        return service.openRows("POST", path + "/delta");
    }

    public void acknowledgeThrough(long run) {
        service.call("POST", path + "/runs/" + run + "/ack?through=true", null);
    }

    public Stream<RemoteRun> newestFirst() {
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
