package dev.tidemark.connect.client;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The service's calls on one replication. */
public final class RemoteReplication {
    /** @param tables in the order in which they apply; null in a list of runs */
    public record WholeRun(
            long number,
            String status,
            @Nullable Instant confirmedAt,
            @Nullable JsonNode error,
            @Nullable List<RemotePart> tables) {
        public boolean isGoing() {
            return status.equals("PREPARING") || status.equals("RUNNING");
        }

        public Optional<ServiceException> failure() {
            return Optional.ofNullable(error).filter(JsonNode::isObject).map(ServiceException::of);
        }
    }

    /** The rows of one table in a run. */
    public record RemotePart(String table, String href) {
        /** It is unique among all runs and tables. */
        public long id() {
            return Long.parseLong(href.replaceFirst(".*/parts/([0-9]+)/rows", "$1"));
        }
    }

    private static final String TABLE = "table";

    private final ServiceClient service;
    private final String name;
    private final String path;

    public RemoteReplication(ServiceClient service, String name) {
        this.service = service;
        this.name = name;
        path = "/replications/" + name;
    }

    /** It is a HashMap for the reason that {@link RemoteSubscription#partition} gives. */
    public Map<String, String> partition(String table) {
        Map<String, String> partition = new HashMap<>();
        partition.put("replication", name);
        partition.put(TABLE, table);
        return partition;
    }

    public JsonNode state() {
        return service.call("GET", path, null);
    }

    public List<String> tables() {
        return state().path("tables")
                .valueStream()
                .map(table -> table.path(TABLE).asString())
                .toList();
    }

    /** Says why the connector cannot read it, if that is so. */
    public Optional<String> obstacle(boolean deletesOnReplace) {
        JsonNode definition = state().path("definition");
        if (definition.hasNonNull("target")) {
            return Optional.of(this + " has a target, which takes its runs. Declare another one without a target.");
        }
        return deletesOnReplace && !definition.path("deletesOnReplace").asBoolean(false)
                ? Optional.of(
                        this
                                + " would leave deleted rows in the topics after a new load. Declare it with \"deletesOnReplace\":true, or set deletes.on.replace=false.")
                : Optional.empty();
    }

    public void reinit(List<String> tables) {
        ObjectNode request = ServiceClient.JSON.createObjectNode();
        tables.forEach(request.putArray("tables")::add);
        service.call("POST", path + "/reinit", request);
    }

    /** The run may still be going on return. */
    public WholeRun startRun() {
        return toRun(service.call("POST", path + "/runs", null));
    }

    public WholeRun run(long number) {
        return toRun(service.call("GET", path + "/runs/" + number, null));
    }

    public Stream<WholeRun> newestFirst() {
        return service.list(path + "/runs").map(RemoteReplication::toRun);
    }

    /** Describes a part as a run whose number is the part's id, so that an offset names the part. */
    public RemoteRun describe(long run, RemotePart part) {
        ObjectNode found = service.call("GET", partPath(run, part), null).asObject();
        return ServiceClient.JSON.treeToValue(found.put("number", part.id()), RemoteRun.class);
    }

    public Download openPackage(long run, RemotePart part, long pack) {
        return service.openRows("GET", partPath(run, part) + "/packages/" + pack);
    }

    public void acknowledge(long run) {
        service.call("POST", path + "/runs/" + run + "/ack", null);
    }

    private String partPath(long run, RemotePart part) {
        return path + "/runs/" + run + "/parts/" + part.id();
    }

    private static WholeRun toRun(JsonNode run) {
        return ServiceClient.JSON.treeToValue(run, WholeRun.class);
    }

    @Override
    public String toString() {
        return "Replication " + name;
    }
}
