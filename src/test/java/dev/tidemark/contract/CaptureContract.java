package dev.tidemark.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.input.Json;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * What a subscriber may expect of any delta method on any vendor. A subclass names its method and its features; where
 * it lacks one, the suite checks what it must do instead.
 */
public abstract class CaptureContract extends ServiceTest {

    public enum Feature {
        /** A second run brings what has changed. */
        DELTAS,
        /** A row that is deleted, or that leaves the filters, comes as a delete. */
        DELETES,
        /** A delta never has half a transaction, so one that breaks off is not resumed. */
        WHOLE_TRANSACTIONS,
        /** The pointer can be set. */
        POINTER,
        /** The change time is the source's, not the run's. */
        SOURCE_TIME,
        REPEAT,
        RECONCILE
    }

    protected TestSource source;
    protected Orders orders;

    private String sourceConnection;

    /** The {@code delta} part of an entity on {@link Orders}, as JSON. */
    protected abstract String delta();

    protected abstract Set<Feature> features();

    /** Called once for the class. */
    protected TestSource openSource() {
        return TestSource.postgres(db);
    }

    /** What stands in for the clock in every run; null for nothing. */
    protected @Nullable String until() {
        return null;
    }

    @BeforeAll
    final void connectSource() {
        source = openSource();
        sourceConnection = connection(source.settings());
    }

    @BeforeEach
    final void createFourOrders() {
        orders = new Orders(source, unique("orders"));
        orders.insert(1, 4);
        define(orders.name(), sourceConnection);
    }

    @Test
    void loadsEveryRowAndThenWhatChanged() throws SQLException {
        Replica replica = subscribe("{}");
        Response load = api.post(replica.path() + "/delta" + query());
        assertThat(changes(replica.apply(load))).containsExactly("U1", "U2", "U3", "U4");
        assertThat(load.header("Tidemark-Run-Type")).isEqualTo("INIT");
        assertThat(load.header("Tidemark-Replace")).isEqualTo("true");
        api.post(replica.path() + "/runs/1/ack").expect(200);
        assertMatches(replica, "*", "1 = 1");
        assertThat(sync(replica)).isEmpty();

        orders.insert(5, 5);
        orders.update("amount = 11", "id = 2");
        orders.update("note = NULL", "id = 2");
        orders.delete("id = 3");

        assertThat(sync(replica)).isEqualTo(expected("U2", "D3", "U5"));
        assertThat(sync(replica)).isEmpty();
        if (has(Feature.DELETES)) {
            assertMatches(replica, "*", "1 = 1");
        }
    }

    @Test
    protected void deliversARowThatCommitsAfterANewerOne() throws SQLException {
        Replica replica = loaded("{}");
        List<String> received = new ArrayList<>();
        try (Connection late = source.begin(orders.insertion(5, 5))) {
            orders.insert(6, 6);
            received.addAll(sync(replica));
            assertThat(received).isEqualTo(expected("U6"));
            late.commit();
        }
        received.addAll(sync(replica));

        assertThat(received).hasSameElementsAs(expected("U5", "U6"));
    }

    @Test
    void withoutDataDeliversOnlyLaterChanges() {
        Replica replica = subscribe("""
                {"initMode":"WITHOUT_DATA"}""");
        Response first = api.post(replica.path() + "/delta" + query());
        assertThat(first.rows()).isEmpty();
        assertThat(first.header("Tidemark-Replace")).isEqualTo("false");

        orders.update("amount = 11", "id = 2");

        assertThat(sync(replica)).isEqualTo(expected("U2"));
    }

    @Test
    void initFiltersNarrowOnlyTheFirstLoad() {
        Replica replica = subscribe("""
                {"initMode":"FILTERED","initFilters":[{"field":"region","op":"EQ","value":"north"}]}""");
        assertThat(sync(replica)).containsExactly("U1", "U3");

        orders.update("amount = 11", "id IN (1, 2)");

        assertThat(sync(replica)).isEqualTo(expected("U1", "U2"));
    }

    @Test
    void fullEachRunReplacesEverythingEachTime() throws SQLException {
        Replica replica = loaded("""
                {"initMode":"FULL_EACH_RUN"}""");
        orders.delete("id = 3");

        assertThat(sync(replica)).containsExactly("U1", "U2", "U4");
        assertMatches(replica, "*", "1 = 1");
    }

    @Test
    void filtersAndColumnsHoldForLoadAndDelta() throws SQLException {
        Replica replica = subscribe("""
                {"columns":["AMOUNT"],"filters":[
                  {"field":"amount","op":"BETWEEN","value":[10,20]},
                  {"anyOf":[{"field":"region","op":"LIKE","value":"no%"},{"field":"id","op":"IN","value":[4]}]}]}""");
        assertThat(sync(replica)).containsExactly("U1", "U3", "U4");
        assertMatches(replica, "id, amount", "id <> 2");

        orders.update("region = 'north'", "id = 2");
        orders.update("amount = 21", "id = 3");
        orders.update("amount = 20", "id = 4");
        List<JsonNode> delta = replica.sync(query());

        assertThat(changes(delta)).isEqualTo(expected("U2", "D3", "U4"));
        assertThat(delta).allSatisfy(row -> assertThat(row.propertyNames()).isSubsetOf("_op", "id", "amount"));
    }

    @Test
    void tellsTheTimeOfAChange() {
        Replica replica = subscribe("""
                {"changeTimeField":"_at"}""");
        assertThat(replica.sync(query())).hasSize(4).allMatch(row -> row.hasNonNull("_at"));
        Instant before = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        orders.update("amount = 11", "id = 2");
        Instant written = Instant.now();

        List<JsonNode> delta = replica.sync(query());

        assertThat(changes(delta)).isEqualTo(expected("U2"));
        assertThat(delta)
                .allSatisfy(row -> assertThat(Instant.parse(row.get("_at").asString()))
                        .isBetween(
                                has(Feature.SOURCE_TIME) ? before : written.truncatedTo(ChronoUnit.MILLIS),
                                has(Feature.SOURCE_TIME) ? written : Instant.now()));
    }

    @Test
    void aFullRunReadsEverythingAndMovesNoPointer() {
        Replica replica = loaded("{}");
        String pointer = api.get(replica.path()).text("/pointer");
        orders.insert(5, 5);

        assertThat(run(replica, """
                {"type":"FULL"}""")).containsExactly("U1", "U2", "U3", "U4", "U5");
        assertThat(run(replica, """
                {"type":"FULL","filters":[{"field":"id","op":"GT","value":3}]}""")).containsExactly("U4", "U5");
        assertThat(api.get(replica.path()).text("/pointer")).isEqualTo(pointer);

        // A method that keeps a ledger knows that the reader has row 5 already.
        orders.update("amount = 11", "id = 5");
        assertThat(sync(replica)).isEqualTo(expected("U5"));
    }

    @Test
    void aPausedSubscriptionLosesNothingAndAReinitLoadsAgain() throws SQLException {
        Replica replica = loaded("{}");
        api.post(replica.path() + "/pause").expect(200);
        orders.insert(5, 5);
        api.post(replica.path() + "/delta" + query()).expect(409, "SUBSCRIPTION_PAUSED");
        api.post(replica.path() + "/resume").expect(200);
        assertThat(sync(replica)).isEqualTo(expected("U5"));

        orders.delete("id = 1");
        api.post(replica.path() + "/reinit").expect(200);

        assertThat(sync(replica)).containsExactly("U2", "U3", "U4", "U5");
        assertMatches(replica, "*", "1 = 1");
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void repeatsTheLastRunThatHadRowsOrRefuses() {
        Replica replica = loaded("{}");
        String repeat = """
                {"type":"REPEAT"}""";
        if (!has(Feature.REPEAT)) {
            assertRefused(api.post(replica.path() + "/runs", repeat), "REPEAT");
            return;
        }
        orders.update("amount = 11", "id IN (2, 3)");
        assertThat(sync(replica)).containsExactly("U2", "U3");
        assertThat(sync(replica)).isEmpty();
        orders.insert(5, 5);

        assertThat(run(replica, repeat)).containsExactly("U2", "U3");
        assertThat(sync(replica)).containsExactly("U5");
    }

    @Test
    void reconcilesOrRefuses() {
        Replica replica = loaded("{}");
        String reconcile = """
                {"type":"RECONCILE"}""";
        orders.delete("id = 3");

        if (has(Feature.RECONCILE)) {
            assertThat(run(replica, reconcile)).containsExactly("D3");
        } else {
            assertRefused(api.post(replica.path() + "/runs", reconcile), "RECONCILE");
        }
    }

    @Test
    void takesAPointerOrRefuses() {
        Replica replica = loaded("{}");
        String pointer = api.get(replica.path()).text("/pointer");
        orders.insert(5, 5);
        sync(replica);

        Response moved = api.put(replica.path() + "/pointer", Json.write(Map.of("pointer", pointer)));
        Response started = api.put(replica.path() + "2", Json.write(Map.of("startPointer", pointer)));

        if (has(Feature.POINTER)) {
            moved.expect(200);
            started.expect(201);
            assertThat(sync(replica)).containsExactly("U5");
            assertThat(sync(new Replica(api, orders.name(), "reader2", "id"))).containsExactly("U5");
        } else {
            assertRefused(moved, "NUMERIC, CALDAY and TIMESTAMP");
            assertRefused(started, "NUMERIC, CALDAY and TIMESTAMP");
        }
    }

    @Test
    protected void goesOnFromItsCheckpointAfterACutConnection() throws Exception {
        orders.insert(5, 3000);
        try (Wire wire = new Wire(source.settings())) {
            String entity = unique("wired");
            define(entity, connection(wire.settings()));
            long bytes = bytesBeforeCut(wire, entity);
            Replica replica = new Replica(api, entity, "reader", "id");
            api.put(replica.path(), """
                    {"packageRows":100}""").expect(201);

            wire.stallAfter(bytes);
            cutAndResume(wire, replica, 1);
            if (has(Feature.DELTAS)) {
                orders.update("amount = 12", "1 = 1");
                int number = api.items(replica.path() + "/runs").size() + 1;
                wire.stallAfter(bytes);
                if (has(Feature.WHOLE_TRANSACTIONS)) {
                    cutAndBeginAgain(wire, replica, number);
                } else {
                    cutAndResume(wire, replica, number);
                }
            }
            api.delete(replica.path()).expect(200);
        }
    }

    /** More than the driver's first fetch, and less than all rows. */
    protected long bytesBeforeCut(Wire wire, String entity) {
        return 700_000;
    }

    /** Rows on both sides of the checkpoint change while the run is down. */
    private void cut(Wire wire, Replica replica, int number) {
        String run = replica.path() + "/runs/" + number;
        api.header("Prefer", "wait=0")
                .post(replica.path() + "/runs", until() == null ? "{}" : Json.write(Map.of("until", until())))
                .expect(202);
        eventually(() -> api.get(run).json().path("packages").asInt() > 0);
        wire.cut();
        eventually(() -> api.get(run).text("/status").equals("FAILED"));
        assertThat(api.get(run).text("/error/code")).isEqualTo("SOURCE_UNAVAILABLE");
        orders.update("amount = " + -number, "id IN (1, 3000)");
    }

    private void cutAndBeginAgain(Wire wire, Replica replica, int number) throws SQLException {
        cut(wire, replica, number);

        assertThat(sync(replica)).hasSize(3000);

        assertMatches(replica, "*", "1 = 1");
    }

    private void cutAndResume(Wire wire, Replica replica, int number) throws SQLException {
        cut(wire, replica, number);

        Response resumed = api.post(replica.path() + "/delta");

        assertThat(resumed.run()).isEqualTo(number);
        List<JsonNode> rows = replica.apply(resumed);
        assertThat(rows).hasSizeBetween(2999, 3000);
        assertThat(rows.get(0).get("amount").asInt()).as("as first stored").isPositive();
        api.post(replica.path() + "/runs/" + number + "/ack").expect(200);
        sync(replica);
        if (has(Feature.DELTAS)) {
            assertMatches(replica, "*", "1 = 1");
        }
    }

    protected final Replica subscribe(String json) {
        Replica replica = new Replica(api, orders.name(), "reader", "id");
        api.put(replica.path(), json).expect(201);
        return replica;
    }

    /** A subscription whose initial load is confirmed. */
    protected final Replica loaded(String json) {
        Replica replica = subscribe(json);
        assertThat(sync(replica)).containsExactly("U1", "U2", "U3", "U4");
        return replica;
    }

    protected final List<String> sync(Replica replica) {
        return changes(replica.sync(query()));
    }

    /** Each row as its operation and id, such as U2, in the order of the ids. */
    public static List<String> changes(List<JsonNode> rows) {
        return rows.stream()
                .sorted(Comparator.comparing(row -> Long.valueOf(row.get("id").asString())))
                .map(row -> row.get("_op").asString() + row.get("id").asString())
                .toList();
    }

    private void define(String entity, String connectionName) {
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","delta":%s}""", connectionName, orders.name(), delta())
                .expect(201);
    }

    private List<String> run(Replica replica, String json) {
        String run = replica.path() + "/runs/"
                + api.post(replica.path() + "/runs", json).expect(201).text("/number");
        List<String> changes = changes(api.get(run + "/rows").rows());
        api.post(run + "/ack").expect(200);
        return changes;
    }

    /** Those of the changes that this method can see. */
    private List<String> expected(String... changes) {
        return Stream.of(changes)
                .filter(change -> has(change.startsWith("D") ? Feature.DELETES : Feature.DELTAS))
                .toList();
    }

    private void assertMatches(Replica replica, String columns, String condition) throws SQLException {
        try (Connection reader = source.connect()) {
            replica.assertMatches(
                    reader, source.spelled("SELECT " + columns + " FROM " + orders.name() + " WHERE " + condition));
        }
    }

    private static void assertRefused(Response response, String naming) {
        assertThat(response.expect(422, "INVALID_DEFINITION").detail()).contains(naming);
    }

    private static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1))
                .until(condition);
    }

    private String query() {
        return until() == null ? "" : "?until=" + until();
    }

    private boolean has(Feature feature) {
        return features().contains(feature);
    }
}
