package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.admission.RunStarter;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.engine.scheduling.Retention;
import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class ConfirmationIT extends NumberedRows {
    @Autowired
    private Retention retention;

    @Autowired
    private RunStarter starter;

    @BeforeEach
    void defineEntity() {
        define();
    }

    @Test
    void anUnconfirmedRunComesAgain() {
        insert(1, 3);
        Response first = api.post(reader + "/delta");
        assertThat(ids(first)).isEqualTo(range(1, 3));
        assertThat(first.header("Tidemark-Run-Type")).isEqualTo("INIT");
        assertThat(first.header("Tidemark-Replace")).isEqualTo("true");
        assertThat(first.header("Tidemark-More")).isEqualTo("false");
        assertThat(first.header("Link")).isEqualTo("</api/v1" + reader + "/runs/1/ack>; rel=\"ack\"");

        insert(4, 4);
        Response again = api.post(reader + "/delta");
        assertThat(again.bytes()).isEqualTo(first.bytes());
        assertThat(again.header("Tidemark-More")).isEqualTo("true");

        String confirmedAt = api.post(reader + "/runs/1/ack").expect(200).text("/confirmedAt");
        assertThat(api.post(reader + "/runs/1/ack").expect(200).text("/confirmedAt"))
                .isEqualTo(confirmedAt);
        Response next = api.post(reader + "/delta?ack=auto");
        assertThat(ids(next)).containsExactly(4L);
        assertThat(next.header("Tidemark-Replace")).isEqualTo("false");
        assertThat(api.post(reader + "/delta").rows()).isEmpty();
        assertThat(api.get(reader).text("/unconfirmedRuns")).isEqualTo("0");
    }

    @Test
    void acksKeepTheirOrder() {
        subscribe("{}");
        runWith(1, 1);
        runWith(2, 2);
        assertThat(api.post(reader + "/runs").expect(201).json().hasNonNull("confirmedAt"))
                .isTrue();
        assertThat(api.get(reader).text("/unconfirmedRuns"))
                .as("an empty run confirms only itself")
                .isEqualTo("2");

        assertThat(api.post(reader + "/runs/2/ack")
                        .expect(409, "EARLIER_RUN_UNCONFIRMED")
                        .text("/run"))
                .isEqualTo("1");
        api.post(reader + "/runs/2/ack?through=true").expect(200);
        assertThat(api.get(reader).text("/unconfirmedRuns")).isEqualTo("0");
        api.post(reader + "/runs/9/ack").expect(404, "NOT_FOUND");
    }

    @Test
    void anEmptyInitialLoadStillReplaces() {
        assertThat(api.post(reader + "/delta").header("Tidemark-Replace")).isEqualTo("true");
        assertThat(api.get(reader).text("/unconfirmedRuns")).isEqualTo("1");
    }

    @Test
    void recoveryGivesTheOldestUnconfirmedRunOrElseTheLastWithRows() {
        subscribe("{}");
        api.get(reader + "/recovery").expect(204);
        runWith(1, 2);
        runWith(3, 3);
        api.post(reader + "/runs").expect(201);
        assertThat(ids(api.get(reader + "/recovery"))).isEqualTo(range(1, 2));
        api.post(reader + "/runs/2/ack?through=true").expect(200);
        assertThat(api.get(reader + "/recovery").run()).isEqualTo(2);
        assertThat(api.get(reader + "/recovery?columns=id").expect(400).detail())
                .contains("exactly as they were");
    }

    @Test
    void rewindReplaysFromTheSpill() {
        subscribe("{}");
        runWith(1, 1);
        runWith(2, 2);
        runWith(3, 3);
        api.post(reader + "/runs/3/ack?through=true").expect(200);
        db.execute("DELETE FROM " + table);

        assertThat(api.post(reader + "/rewind", "{\"toRun\":2}").expect(200).text("/unconfirmedRuns"))
                .isEqualTo("2");
        assertThat(ids(api.post(reader + "/delta?ack=auto"))).containsExactly(2L);
        assertThat(ids(api.post(reader + "/delta?ack=auto"))).containsExactly(3L);
        api.post(reader + "/rewind", "{\"toRun\":4}").expect(404);
    }

    @Test
    void retentionZeroDeletesOnAck() {
        subscribe("{\"retention\":0}");
        runWith(1, 5);
        api.post(reader + "/runs/1/ack").expect(200);

        assertThat(STATE.number("SELECT count(*) FROM spill_frame WHERE run_id = ?", runId(1)))
                .isZero();
        api.get(reader + "/runs/1/rows").expect(410, "EXPIRED");
        api.post(reader + "/rewind", "{\"toRun\":1}").expect(410, "EXPIRED");
        api.get(reader + "/recovery").expect(204);
    }

    @Test
    void retentionRemovesOnlyWhatIsConfirmedAndOld() {
        subscribe("{\"retention\":\"1h\"}");
        runWith(1, 1);
        runWith(2, 2);
        api.post(reader + "/runs").expect(201);
        runWith(3, 3);
        runWith(4, 4);
        api.post(reader + "/runs/4/ack?through=true").expect(200);
        STATE.execute("""
                UPDATE run SET ended_at = ended_at - interval '1 year',
                    confirmed_at = confirmed_at - CASE WHEN number < 4 THEN interval '61 min' ELSE interval '59 min' END
                WHERE entity = ?""", entity);

        retention.sweep();

        await().untilAsserted(() -> assertThat(api.items(reader + "/runs?limit=2"))
                .map(run -> run.get("number") + (run.get("expired").asBoolean() ? " expired" : " stored"))
                .containsExactly("5 stored", "4 stored", "2 expired"));
        assertThat(ids(api.get(reader + "/runs/5/rows"))).containsExactly(4L);
    }

    @Test
    void runNumbersGoOnThroughReinitAndDelete() {
        subscribe("{}");
        runWith(1, 1);
        api.post(reader + "/reinit").expect(200);
        assertThat(api.post(reader + "/runs").expect(201).text("/type")).isEqualTo("INIT");
        assertThat(api.delete(reader).expect(200).body()).isEqualTo("{\"result\":\"DROPPED\"}");
        assertThat(api.delete(reader).expect(200).body()).isEqualTo("{\"result\":\"NOT_FOUND\"}");

        assertThat(api.post(reader + "/delta").expect(200).run()).isEqualTo(3);
        api.post(reader + "/rewind", "{\"toRun\":2}").expect(410, "EXPIRED");
    }

    @Test
    void anIdempotencyKeyGivesTheSameRun() {
        subscribe("{}");
        insert(1, 2);
        Api retrying = api.header("Idempotency-Key", "dag 'x' \\ 1");
        assertThat(retrying.post(reader + "/runs").expect(201).header("Location"))
                .endsWith("/runs/1");
        assertThat(retrying.post(reader + "/runs", "{\"type\":\"delta\"}")
                        .expect(201)
                        .text("/number"))
                .isEqualTo("1");
        retrying.post(reader + "/runs", "{\"type\":\"FULL\"}").expect(422, "IDEMPOTENCY_MISMATCH");
        assertThat(api.header("Idempotency-Key", "other").post(reader + "/runs").text("/number"))
                .isEqualTo("2");
    }

    @Test
    void aScheduleStartsRunsUnlessPaused() {
        insert(1, 1);
        subscribe("{\"schedule\":{\"every\":\"1s\"}}");
        await().untilAsserted(() -> api.get(reader + "/runs/1/result").expect(200));

        api.post(reader + "/pause").expect(200);
        int runs = api.items(reader + "/runs").size();
        String due = api.get(reader).text("/nextRunAt");
        await().until(() -> !api.get(reader).text("/nextRunAt").equals(due));
        assertThat(api.items(reader + "/runs")).hasSize(runs);
        api.post(reader + "/runs").expect(409, "SUBSCRIPTION_PAUSED");
    }

    @Test
    void emptyRunsInARowShareARecordAndCanStillBeConfirmed() {
        api.post(reader + "/delta?ack=auto").expect(200);
        api.header("Idempotency-Key", "kept").post(reader + "/runs").expect(201);
        for (int poll = 0; poll < 15; poll++) {
            api.post(reader + "/delta").expect(200);
        }

        assertThat(api.items(reader + "/runs"))
                .map(run -> run.get("number").asLong())
                .containsExactly(17L, 16L, 15L, 14L, 13L, 12L, 11L, 10L, 9L, 8L, 7L, 2L, 1L);
        assertThat(api.post(reader + "/runs/3/ack").expect(200).text("/number")).isEqualTo("3");
        assertThat(api.get(reader + "/runs/5/result").expect(200).text("/rows")).isEqualTo("0");
        api.get(reader + "/runs/18").expect(404);
    }

    @Test
    void aScheduleOverAQuietTableKeepsOneEmptyRun() {
        subscribe("{\"schedule\":{\"every\":\"1s\"}}");
        await().untilAsserted(() -> api.get(reader + "/runs/3/result").expect(200));

        assertThat(STATE.number("SELECT count(*) FROM run WHERE entity = ? AND status = 'COMPLETE'", entity))
                .isEqualTo(2);
    }

    @Test
    void waitHoldsOneRunUntilTheFirstChange() {
        api.post(reader + "/delta?ack=auto").expect(200);
        String lastSuccess = api.get(reader).text("/lastSuccessAt");
        CompletableFuture<Response> waiting = CompletableFuture.supplyAsync(() -> api.post(reader + "/delta?wait=2m"));
        await().until(() -> !api.get(reader).text("/lastSuccessAt").equals(lastSuccess));
        assertThat(waiting).isNotDone();

        insert(1, 1);

        assertThat(ids(waiting.join())).containsExactly(1L);
        assertThat(waiting.join().run()).isEqualTo(2);
        api.post(reader + "/runs/2/ack").expect(200);
        assertThat(api.post(reader + "/delta?wait=500ms").rows()).isEmpty();
    }

    @Test
    void aRequestThatJoinsAWaitMayShortenItButNeverProlongsIt() {
        api.post(reader + "/delta?ack=auto").expect(200);
        SubscriptionId id = new SubscriptionId(entity, "reader");
        starter.next(id, RunRequest.DELTA, Duration.ofMinutes(10));

        starter.next(id, RunRequest.DELTA, Duration.ofHours(1));

        assertThat(STATE.string("SELECT wait_until < now() + interval '30 min' FROM run WHERE id = ?", runId(2)))
                .isEqualTo("t");
        Response joined = api.post(reader + "/delta");
        assertThat(joined.rows()).isEmpty();
        assertThat(joined.run()).isEqualTo(2);
        assertThat(joined.header("Tidemark-More")).isEqualTo("true");
    }

    @Test
    void aReaderWithoutASpillIsToldWhenItsSubscriptionIsDroppedUnderIt() {
        subscribe("{\"spill\":false}");
        api.post(reader + "/delta").expect(200);
        String lastSuccess = api.get(reader).text("/lastSuccessAt");
        CompletableFuture<Response> waiting = CompletableFuture.supplyAsync(() -> api.post(reader + "/delta?wait=2m"));
        await().until(() -> !api.get(reader).text("/lastSuccessAt").equals(lastSuccess));

        api.delete(reader + "?force=true").expect(200);

        waiting.join().expect(404, "NOT_FOUND");
    }

    @Test
    void withoutASpillNothingIsStored() {
        insert(1, 9000);
        assertThat(api.put(reader, "{\"spill\":false}").text("/guarantee")).isEqualTo("AT_MOST_ONCE");

        assertThat(ids(api.post(reader + "/delta"))).isEqualTo(range(1, 9000));
        assertThat(api.get(reader).text("/pointer")).isEqualTo("9000");
        assertThat(STATE.number("SELECT count(*) FROM spill_frame WHERE run_id = ?", runId(1)))
                .isZero();
        assertThat(api.post(reader + "/delta?format=csv").expect(200).lines()).containsExactly("_op,id,note");
        api.get(reader + "/recovery").expect(409, "NO_SPILL");
        api.post(reader + "/runs").expect(409, "NO_SPILL");
    }
}
