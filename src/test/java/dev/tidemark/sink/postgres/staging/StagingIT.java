package dev.tidemark.sink.postgres.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Durations;
import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class StagingIT extends StagingTest {
    private static final String COLUMNS = "id int PRIMARY KEY, v text";

    @Test
    void aRowGoesFromInsertedToPurged() {
        Feed feed = stage(feed(COLUMNS), "orders").change("INSERT INTO %s VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        assertThat(startCycle()).isOne();
        assertThat(staged()).containsExactly("1 a I -1", "2 b I -1", "3 c I -1");
        assertThat(rows("orders", "I", "id")).containsExactly("1", "2", "3");
        assertThat(process("orders", "A").expect(200).text("/processed")).isEqualTo("3");
        assertThat(rows("orders", "I", "id")).isEmpty();
        assertThat(rows("orders", "U", "id")).isEmpty();
        end(1, "complete").expect(200);

        feed.change(
                        "UPDATE %s SET v = 'A' WHERE id = 1; DELETE FROM %s WHERE id IN (2, 3); INSERT INTO %s VALUES (4, 'd'), (5, 'e')")
                .load();
        feed.change("INSERT INTO %s VALUES (3, 'C'); UPDATE %s SET v = 'D' WHERE id = 4; DELETE FROM %s WHERE id = 5");
        assertThat(startCycle()).isEqualTo(2);

        assertThat(staged()).containsExactly("1 A U 1", "2 b D 1", "3 C I 1", "4 D U -1", "5 e D -1");
        assertThat(rows("orders", "I", "id")).containsExactly("4");
        assertThat(rows("orders", "u", "id")).containsExactly("1", "3");
        assertThat(rows("orders", "A", "id")).containsExactly("1", "3", "4");
        assertThat(rows("ORDERS", "D", "id", "v")).containsExactly("2 b");
        assertThat(listed(areaPath + "/tables/orders/rows?limit=2", "id")).containsExactly("1", "2", "3", "4", "5");

        assertThat(process("orders", "D").text("/purged")).isEqualTo("1");
        assertThat(end(2, "complete").expect(200).text("/unprocessed")).isEqualTo("3");
        assertThat(end(2, "complete").expect(200).text("/runs/0/unprocessed")).isEqualTo("3");
        assertThat(staged()).containsExactly("1 A U 1", "3 C I 1", "4 D U -1");
        assertThat(feed.unconfirmedRuns()).isZero();
    }

    @Test
    void theLogmarkerIsTheTimeOfTheChangeButOfTheFirstReplicationItsOwn() {
        Feed feed = stage(feed(COLUMNS), "orders").change("INSERT INTO %s VALUES (1, 'a')");
        Instant beforeFirst = sourceClock();
        end(startCycle(), "complete");
        assertThat(logmarker(1)).isBetween(beforeFirst, sourceClock());

        Instant before = sourceClock();
        feed.change("INSERT INTO %s VALUES (2, 'b')");
        Instant after = sourceClock();
        startCycle();

        assertThat(logmarker(2)).isBetween(before, after);
    }

    @Test
    void aLateCommitIsRaisedIntoTheWindow() throws SQLException {
        Feed feed = stage(feed(COLUMNS), "orders").change("INSERT INTO %s VALUES (1, 'a'), (2, 'b')");
        startCycle();
        process("orders", "I").expect(200);
        end(1, "complete");
        try (Connection late = db.begin(
                "UPDATE %1$s SET v = 'late' WHERE id = 1; DELETE FROM %1$s WHERE id = 2".formatted(feed.name))) {
            end(startCycle(), "complete");
            late.commit();
        }

        startCycle();

        assertThat(rows("orders", "U", "v")).containsExactly("late");
        assertThat(rows("orders", "D", "id")).containsExactly("2");
        assertThat(logmarker(1))
                .isEqualTo(time(parameters().get(0), "timeCutOffPrev").plusNanos(1000));
    }

    @Test
    void nothingIsAppliedWhileACycleIsOpen() {
        Feed feed = stage(feed(COLUMNS), "orders");
        int cycle = startCycle();
        long run = feed.change("INSERT INTO %s VALUES (1, 'a')").run("DELTA");

        assertThat(feed.apply().expect(202).text("/waitingFor")).contains("Cycle 1");
        assertThat(staged()).isEmpty();
        assertThat(feed.unconfirmedRuns()).isOne();

        end(cycle, "fail").expect(200);
        feed.awaitApplied(run);
        assertThat(staged()).containsExactly("1 a I -1");
    }

    @Test
    void aReplacingRunStagesAbsentKeysAsDeleted() {
        Feed feed = feed(COLUMNS, "\"delta\":{\"method\":\"NONE\"}", "{\"initMode\":\"FULL_EACH_RUN\"}");
        stage(feed, "orders").change("INSERT INTO %s VALUES (1, 'a'), (2, 'b')");
        startCycle();
        process("orders", "A");
        end(1, "complete");

        feed.change("DELETE FROM %s WHERE id = 2");
        startCycle();

        assertThat(rows("orders", "L", "id", "v", "ibmsnap_operation")).containsExactly("1 a U", "2 b D");
    }

    @Test
    void eachSourceHasItsWindowWhichOnlyACompletedCycleMoves() {
        String second = connection(db);
        stage(feed(COLUMNS), "orders");
        stage(feed(second, COLUMNS, TRIGGER, "{}"), "clicks").change("INSERT INTO %s VALUES (1, 'a')");
        Instant before = sourceClock();
        startCycle();
        List<JsonNode> first = parameters();
        assertThat(first)
                .extracting(each -> each.get("connection").asString())
                .containsExactlyInAnyOrder(connection, second);
        assertThat(time(first.get(0), "timeCutOff"))
                .isBetween(before, sourceClock())
                .isNotEqualTo(time(first.get(1), "timeCutOff"));
        assertThat(dwh.strings(
                        "SELECT %1$s.process_row('I', ibmsnap_operation, load_status, ibmsnap_logmarker) FROM %1$s.clicks"
                                .formatted(area)))
                .containsExactly("1");
        end(1, "complete");
        end(startCycle(), "fail");

        startCycle();

        for (int source = 0; source < 2; source++) {
            JsonNode now = parameters().get(source);
            assertThat(now.get("extractionCount").asInt()).isEqualTo(3);
            assertThat(time(now, "timeCutOffPrev")).isEqualTo(time(first.get(source), "timeCutOff"));
            assertThat(Durations.parse(now.get("timeWindow").asString()))
                    .isEqualTo(Duration.between(time(now, "timeCutOffPrev"), time(now, "timeCutOff")));
        }
        assertThat(listed(areaPath + "/cycles?limit=2", "number", "status"))
                .containsExactly("3 OPEN", "2 FAILED", "1 COMPLETE");
    }

    @Test
    void oneCycleIsOpenAtATime() {
        stage(feed(COLUMNS), "orders");
        process("orders", "A").expect(409);
        Api keyed = api.header("Idempotency-Key", "tonight");
        Response started = keyed.post(areaPath + "/cycles").expect(201);
        assertThat(api.get(started.header("Location")).text("/runs/0/table")).isEqualTo("orders");
        assertThat(keyed.post(areaPath + "/cycles").expect(201).text("/number")).isEqualTo("1");
        assertThat(api.post(areaPath + "/cycles").expect(409).text("/cycle")).isEqualTo("1");

        end(1, "fail").expect(200);
        end(1, "fail").expect(200);
        end(1, "complete").expect(409);
        end(7, "complete").expect(404);

        assertThat(keyed.post(areaPath + "/cycles").expect(201).text("/number")).isEqualTo("2");
        api.post(areaPath + "/tables/orders/processed", "{\"operation\":\"A\",\"cycle\":1}")
                .expect(409);
        end(2, "complete").expect(200);
        end(2, "complete").expect(200);
        end(2, "fail").expect(409);
    }

    @Test
    void aSlowReplicationIsAcceptedAndAFailedOneFailsTheCycle() throws SQLException {
        Feed feed = stage(feed(COLUMNS), "orders");
        Api impatient = api.header("Prefer", "wait=0").header("Idempotency-Key", "slow");
        try (Connection blocker = db.begin("LOCK TABLE " + feed.name)) {
            assertThat(impatient.post(areaPath + "/cycles").expect(202).text("/status"))
                    .isEqualTo("REPLICATING");
            end(1, "complete").expect(409);
            blocker.rollback();
        }
        assertThat(impatient
                        .header("Prefer", "wait=60")
                        .post(areaPath + "/cycles")
                        .expect(201)
                        .text("/status"))
                .isEqualTo("OPEN");
        end(1, "complete");

        api.post(feed.path + "/pause").expect(200);
        assertThat(api.post(areaPath + "/cycles")
                        .expect(409, "SUBSCRIPTION_PAUSED")
                        .detail())
                .contains("'orders'");
        assertThat(api.get(areaPath + "/cycles/2").text("/status")).isEqualTo("FAILED");
        api.post(feed.path + "/resume").expect(200);
        assertThat(startCycle()).isEqualTo(3);
    }

    @Test
    void aSubscriptionWhoseDropWaitsForItsSourceHasLeftTheArea() {
        Feed feed = stage(feed(COLUMNS), "orders");
        feed.load();
        db.refuseConnections();
        try {
            api.delete(feed.path).expect(200);
            assertThat(api.get(feed.path).text("/status")).isEqualTo("DROPPING");

            assertThat(startCycle()).isOne();
        } finally {
            db.allowConnections();
        }
    }

    @Test
    void rowsAreProcessedByKey() {
        Feed feed = stage(feed("day date, code bytea, n numeric, PRIMARY KEY (day, code)"), "orders");
        feed.change(
                "INSERT INTO %s VALUES ('0044-03-15 BC', '\\x00ff', 1.10), ('2020-01-01', 'b', 2), ('2020-01-02', 'c', 3)");
        startCycle();
        JsonNode first = api.items(areaPath + "/tables/orders/rows?limit=1").get(0);
        assertThat(first.toString()).startsWith("{\"day\":\"-0043-03-15\",\"code\":\"AP8=\",\"n\":1.10,");
        String processed = areaPath + "/tables/orders/processed";

        assertThat(api.post(processed, "{\"keys\":[%s,[\"20200101\",\"Yg==\"]]}", first)
                        .expect(200)
                        .text("/processed"))
                .isEqualTo("2");

        assertThat(rows("orders", "N", "day")).containsExactly("2020-01-02");
        for (String body :
                List.of("{}", "{\"keys\":[1]}", "{\"keys\":[[\"2020-01-01\",\"?\"]]}", "{\"operation\":\"X\"}")) {
            api.post(processed, body).expect(400);
        }
        assertThat(api.post(processed, "{\"keys\":[[\"someday\",\"Yg==\"]]}")
                        .expect(422)
                        .detail())
                .contains("key 1", "'day'");
        api.get(areaPath + "/tables/orders/rows?after=junk").expect(400);
        api.get(areaPath + "/tables/nothing/rows").expect(404);
    }

    @Test
    void aColumnWithTheNameOfAControlColumnGetsAnother() {
        Feed feed = stage(feed("load_status int PRIMARY KEY"), "orders").change("INSERT INTO %s VALUES (7)");
        String column = feed.target().at("/columnNames/load_status").asString();
        startCycle();

        assertThat(rows("orders", "I", column, "load_status")).containsExactly("7 -1");
        assertThat(api.post(areaPath + "/tables/orders/processed", "{\"keys\":[{\"%s\":7}]}", column)
                        .expect(200)
                        .text("/processed"))
                .isEqualTo("1");
    }

    @Test
    void refusesWhatDoesNotFit() {
        String target = "{\"kind\":\"STAGING\",\"area\":\"%s\",\"table\":\"t\"}";
        Feed feed = feed(COLUMNS);
        assertThat(feed.putTarget(target, "unknown").expect(422).detail()).contains("no staging area");
        assertThat(feed("v text", "\"delta\":{\"method\":\"NONE\"}", "{}")
                        .putTarget(target, area)
                        .expect(422)
                        .detail())
                .contains("needs a key");
        dwh.execute("CREATE TABLE " + area + ".t (id int PRIMARY KEY)");
        assertThat(feed.putTarget(target, area).expect(422).detail()).contains("no staging table");

        String definition = "{\"connection\":\"%s\",\"schema\":\"%s\"}";
        api.put(areaPath, definition, warehouse, area).expect(200);
        api.put(areaPath + "2", definition, warehouse, area).expect(409);
        api.put(areaPath + "2", definition, connection, "other").expect(422);
        stage(feed, "orders");
        api.put(areaPath, definition, warehouse, "other").expect(409);
        api.delete(areaPath).expect(409);
        api.delete(feed.path + "/target").expect(200);
        api.delete(areaPath).expect(200);
        api.get(areaPath).expect(404);
        assertThat(staged()).isEmpty();
    }

    private List<String> staged() {
        return lines(dwh, "SELECT id, v, ibmsnap_operation, load_status FROM " + area + ".orders ORDER BY id");
    }

    private List<JsonNode> parameters() {
        return api.items(areaPath + "/parameters");
    }

    private Instant logmarker(int id) {
        return instant(dwh, "SELECT ibmsnap_logmarker FROM " + area + ".orders WHERE id = " + id);
    }

    private Instant sourceClock() {
        return instant(db, "SELECT clock_timestamp()");
    }

    private static Instant instant(TestDatabase database, String query) {
        return database.jdbc().sql(query).query(OffsetDateTime.class).single().toInstant();
    }

    private static Instant time(JsonNode parameters, String field) {
        return Instant.parse(parameters.get(field).asString());
    }
}
