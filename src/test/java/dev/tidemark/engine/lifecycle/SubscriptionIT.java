package dev.tidemark.engine.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.engine.NumberedRows;
import dev.tidemark.support.Response;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SubscriptionIT extends NumberedRows {

    @BeforeEach
    void defineEntity() {
        define();
    }

    @Test
    void putIsDeclarative() {
        Response created = api.put(reader, """
                {"columns":["NOTE"],"retention":"PT2H","operationField":"/1DH/OPERATION","schedule":{"cron":"0 2 1 1 *","zone":"europe/berlin"}}""").expect(201);
        Response again = api.put(reader, """
                {"columns":["id","note"],"retention":"120m","operationField":"/1DH/OPERATION","schedule":{"cron":"0 2 1 1 *","zone":"Europe/Berlin"}}""").expect(200);

        assertThat(again.body()).isEqualTo(created.body());
        assertThat(created.text("/nextRunAt")).endsWith("-01-01T01:00:00Z");
        assertThat(api.items("/subscriptions?limit=1")).contains(created.json());
        insert(1, 1);
        assertThat(api.post(reader + "/delta").body()).startsWith("{\"/1DH/OPERATION\":\"U\",\"id\":1,");
    }

    @Test
    void otherFiltersNeedAReinit() {
        String settings = "{\"filters\":[{\"field\":\"id\",\"op\":\"le\",\"value\":%s}]}";
        insert(1, 3);
        assertThat(ids(api.post(reader + "/delta?ack=auto", settings, 1))).containsExactly(1L);

        api.post(reader + "/delta", settings, 2).expect(409, "CONFLICT");
        api.put(reader, settings, 2).expect(409, "REINIT_REQUIRED");
        api.put(reader + "?reinit=true", settings, 2).expect(200);
        assertThat(ids(api.post(reader + "/delta?ack=auto", "{}"))).isEqualTo(range(1, 2));

        api.put(reader + "?reinit=true", settings, 2).expect(200);
        assertThat(api.post(reader + "/delta").header("Tidemark-Run-Type"))
                .as("the same body twice")
                .isEqualTo("DELTA");
    }

    @Test
    void settingsThatCannotWorkNameTheirCause() {
        Map.of(
                        "{\"operationField\":\"note\"}", "'note' twice",
                        "{\"changeTimeField\":\"_op\"}", "'_op' twice",
                        "{\"columns\":[\"nope\"]}", "'nope'",
                        "{\"initMode\":\"FILTERED\"}", "initFilters",
                        "{\"spill\":false,\"schedule\":{\"every\":\"5m\"}}", "would be lost",
                        "{\"filters\":[{\"field\":\"id\",\"op\":\"EQ\",\"value\":\"one\"}]}", "id")
                .forEach((settings, cause) -> assertThat(
                                api.put(reader, settings).expect(422).detail())
                        .contains(cause));
        api.get(reader).expect(404);
    }

    @Test
    void malformedRequestsNameTheirCause() {
        Map.ofEntries(
                        Map.entry("{\"colums\":[]}", "'colums'"),
                        Map.entry("{\"schedule\":{\"evry\":\"5m\"}}", "'schedule.evry'"),
                        Map.entry("{\"initMode\":\"ALL\"}", "WITH_DATA"),
                        Map.entry("{\"packageRows\":1.5}", "whole number"),
                        Map.entry("{\"packageRows\":0}", "1 or more"),
                        Map.entry("{\"columns\":[null]}", "null"),
                        Map.entry("{\"retention\":\"soon\"}", "no duration"),
                        Map.entry("{\"spill\":true,\"spill\":false}", "repeats a field"),
                        Map.entry("{\"spill\":", "line 1"),
                        Map.entry("[]", "an object"),
                        Map.entry("{\"schedule\":{\"cron\":\"0 0 1 * MON\"}}", "day of the month"),
                        Map.entry("{\"schedule\":{\"cron\":\"0 0 30 2 *\"}}", "never comes"),
                        Map.entry("{\"filters\":[{\"field\":\"id\",\"op\":\"IN\",\"value\":1}]}", "a list"),
                        Map.entry("{\"filters\":[{\"field\":\"id\",\"op\":\"EQ\",\"value\":1e999999999}]}", "one text"),
                        Map.entry("{\"filters\":[{\"anyOf\":[]}]}", "at least one"))
                .forEach((body, cause) -> assertThat(api.put(reader, body)
                                .expect(400, "INVALID_REQUEST")
                                .detail())
                        .contains(cause));
        assertThat(api.post(reader + "/delta?akc=auto").expect(400).detail()).contains("'akc'");
        assertThat(api.post(reader + "/delta?ack=auto&ack=manual").expect(400).detail())
                .contains("once");
        api.put("/subscriptions/" + entity + "/-dash").expect(400, "INVALID_REQUEST");
        api.get("/nowhere").expect(404, "NOT_FOUND");
        assertThat(api.get(reader + "/delta").expect(405, "METHOD_NOT_ALLOWED").header("Allow"))
                .isEqualTo("POST");
        api.get(reader).expect(404);
    }

    @Test
    void requestLimitsHoldJustUnderAndRefuseOver() {
        String in = "{\"filters\":[{\"field\":\"id\",\"op\":\"IN\",\"value\":%s}]}";
        String condition = "{\"field\":\"id\",\"op\":\"NOT_NULL\"}";
        String filters = "{\"filters\":[%s]}";
        subscribe("{}");

        api.put(reader, "{}" + " ".repeat((1 << 20) - 2)).expect(200);
        api.put(reader, "{}" + " ".repeat((1 << 20) - 1)).expect(413, "TOO_LARGE");
        api.put(reader, in, range(1, 20_000)).expect(200);
        api.put(reader, in, range(1, 20_001)).expect(413, "TOO_LARGE");
        api.put(reader, filters, String.join(",", Collections.nCopies(200, condition)))
                .expect(200);
        api.put(reader, filters, String.join(",", Collections.nCopies(201, condition)))
                .expect(413, "TOO_LARGE");
        api.put(reader, filters, "{\"anyOf\":[".repeat(14) + condition + "]}".repeat(14))
                .expect(200);
        api.put(reader, filters, "{\"anyOf\":[".repeat(50_000) + condition + "]}".repeat(50_000))
                .expect(413, "TOO_LARGE");
        api.put(reader, "{\"packageBytes\":%s}", 1L << 30).expect(200);
        api.put(reader, "{\"packageBytes\":%s}", (1L << 30) + 1).expect(413, "TOO_LARGE");
    }

    @Test
    void racingFirstReadsShareOneRun() {
        insert(1, 100);
        ExecutorService callers = Executors.newFixedThreadPool(8);
        List<CompletableFuture<Response>> answers = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> api.post(reader + "/delta"), callers))
                .limit(8)
                .toList();
        callers.shutdown();

        assertThat(answers).map(CompletableFuture::join).allSatisfy(answer -> {
            assertThat(ids(answer)).isEqualTo(range(1, 100));
            assertThat(answer.run()).isEqualTo(1);
        });
    }
}
