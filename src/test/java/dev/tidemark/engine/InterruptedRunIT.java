package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.Wire;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.execution.RunTransactions;
import dev.tidemark.engine.run.Heartbeats;
import dev.tidemark.engine.run.HeldLeases;
import dev.tidemark.engine.run.PackageTally;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.engine.scheduling.Dispatcher;
import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** Runs that stall halfway, behind a wire that stops passing the source's answer. */
class InterruptedRunIT extends NumberedRows {
    private static final int ROWS = 6000;
    private static final long HALF_THE_BYTES = 350_000;

    private Wire wire;

    @Autowired
    private RunTransactions progress;

    @Autowired
    private Dispatcher dispatcher;

    @Autowired
    private Heartbeats heartbeats;

    @Autowired
    private HeldLeases held;

    @BeforeEach
    void loadThroughWire() throws IOException {
        wire = new Wire(db.settings());
        insert(1, ROWS);
        define(connection(wire.settings()));
        subscribe("{\"packageRows\":500}");
    }

    @AfterEach
    void closeWire() throws IOException {
        wire.close();
    }

    @Test
    void aLiveRunIsInTheWay() {
        stallRun(api);

        assertThat(api.post(reader + "/runs").expect(409, "RUN_ACTIVE").text("/run"))
                .isEqualTo("1");
        api.get(reader + "/runs/1/result").expect(404, "NO_RESULT_YET");
        api.get(reader + "/runs/1/rows").expect(409, "RUN_NOT_COMPLETE");
        api.post(reader + "/runs/1/ack").expect(409, "RUN_NOT_COMPLETE");
        api.delete(reader).expect(409, "RUN_ACTIVE");
        assertThat(api.delete(reader + "?force=true").text("/result")).isEqualTo("DROPPED");
    }

    @Test
    void aCutRunGoesOnUnderItsNumberAndKeepsItsPackages() {
        Api retrying = api.header("Idempotency-Key", "k");
        failRun(retrying);
        api.get(reader + "/runs/1/result").expect(409, "RUN_FAILED");
        api.post(reader + "/runs", "{\"type\":\"FULL\"}").expect(409, "RUN_FAILED");
        db.execute("UPDATE " + table + " SET note = 'later'");

        assertThat(retrying.post(reader + "/runs").expect(201).text("/number")).isEqualTo("1");

        Response rows = api.get(reader + "/runs/1/rows");
        assertThat(ids(rows)).isEqualTo(range(1, ROWS));
        assertThat(rows.lines().get(0)).doesNotContain("later");
        assertThat(rows.lines().get(ROWS - 1)).contains("later");
    }

    @Test
    void aDownloadThatCannotFinishBreaksAndResumesBehindItsLastRow() throws IOException {
        wire.stallAfter(HALF_THE_BYTES);
        HttpResponse<InputStream> live = api.stream("POST", reader + "/delta?ack=auto");
        assertThat(live.body().readNBytes(1000)).hasSize(1000);
        wire.cut();

        assertThatThrownBy(() -> live.body().readAllBytes()).isInstanceOf(IOException.class);
        assertThat(run(1).json().hasNonNull("confirmedAt")).isFalse();
        assertThat(ids(api.post(reader + "/delta?after=1:1:120"))).isEqualTo(range(121, ROWS));
    }

    @Test
    void cancellingLeavesThePointerAndFreesTheKey() {
        Api retrying = api.header("Idempotency-Key", "k");
        stallRun(retrying);

        api.post(reader + "/runs/1/cancel").expect(200);
        assertThat(api.post(reader + "/runs/1/cancel").expect(200).text("/status"))
                .isEqualTo("CANCELLED");
        wire.cut();

        assertThat(api.get(reader).json().hasNonNull("pointer")).isFalse();
        assertThat(STATE.number("SELECT count(*) FROM spill_frame WHERE run_id = ?", runId(1)))
                .isZero();
        api.post(reader + "/delta?after=1:1:1").expect(409, "RUN_CANCELLED");
        assertThat(retrying.post(reader + "/runs").expect(201).text("/rows")).isEqualTo("" + ROWS);
        api.post(reader + "/runs/2/cancel").expect(409, "CONFLICT");
    }

    @Test
    void aRunWhoseColumnsChangedIsReplaced() {
        failRun(api);
        db.execute("ALTER TABLE " + table + " ADD extra int");

        api.post(reader + "/runs").expect(503, "INTERRUPTED");

        assertThat(api.post(reader + "/runs").expect(201).text("/number")).isEqualTo("2");
        assertThat(run(1).text("/status")).isEqualTo("CANCELLED");
        assertThat(api.get(reader + "/runs/2/rows").lines()).hasSize(ROWS).allMatch(line -> line.contains("extra"));
    }

    @Test
    void anOrphanIsTakenOverAndItsOldAttemptCannotWrite() {
        RunLease paused = runOfAnotherInstance();
        assertThat(heartbeats.stale()).doesNotContain(paused);
        wire.stallAfter(1);

        heartbeats.giveUp(paused);
        dispatcher.takeOverOrphans();

        await().until(() -> STATE.number("SELECT attempt FROM run WHERE id = ?", paused.runId()) == 2);
        assertThat(run(1).text("/status")).isEqualTo("RUNNING");
        assertThatThrownBy(
                        () -> progress.addPackage(paused, new PackageTally(1, 0, 1), () -> {}, number -> {}, List.of()))
                .isInstanceOf(RunLease.Lapsed.class);
        assertThat(heartbeats.beat(List.of(paused))).isEmpty();
        wire.cut();
        await().until(() -> !run(1).text("/status").equals("RUNNING"));
        assertThat(ids(api.post(reader + "/delta"))).isEqualTo(range(1, ROWS));
    }

    @Test
    void anOrphanThatCannotGoOnIsReplacedAndItsReaderToldToAskAgain() {
        RunLease dead = runOfAnotherInstance();
        STATE.execute("UPDATE run SET resumable = false WHERE id = ?", dead.runId());

        heartbeats.giveUp(dead);

        await().untilAsserted(() -> api.get(reader + "/runs/2/result").expect(200));
        assertThat(run(1).text("/status")).isEqualTo("CANCELLED");
        assertThat(run(1).text("/error/retryable")).isEqualTo("true");
        assertThat(ids(api.post(reader + "/delta"))).isEqualTo(range(1, ROWS));
    }

    @Test
    void aWriteCountsAsAHeartbeatSinceItKeepsThePulseAway() {
        RunLease busy = runOfAnotherInstance();
        List<Runnable> writes = List.of(
                () -> progress.fenced(busy, () -> {}),
                () -> progress.addPackage(busy, new PackageTally(0, 0, 0), () -> {}, number -> {}, List.of()));

        for (Runnable write : writes) {
            String before = STATE.string("SELECT heartbeat_at FROM run WHERE id = ?", busy.runId());
            write.run();
            assertThat(STATE.string("SELECT heartbeat_at FROM run WHERE id = ?", busy.runId()))
                    .isNotEqualTo(before);
        }
    }

    /** A live run, halfway through, for which no thread of this instance works. */
    private RunLease runOfAnotherInstance() {
        failRun(api);
        RunLease lease = new RunLease(new SubscriptionId(entity, "reader"), runId(1), 1, 1);
        await().until(() -> !held.contains(lease));
        STATE.execute(
                "UPDATE run SET status = 'RUNNING', error_json = NULL, heartbeat_at = now() WHERE id = ?",
                lease.runId());
        return lease;
    }

    private void stallRun(Api caller) {
        wire.stallAfter(HALF_THE_BYTES);
        caller.header("Prefer", "wait=0").post(reader + "/runs").expect(202);
        await().until(() -> run(1).json().get("packages").asInt() > 0);
    }

    private void failRun(Api caller) {
        stallRun(caller);
        wire.cut();
        await().until(() -> run(1).text("/status").equals("FAILED"));
    }
}
