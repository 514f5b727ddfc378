package dev.tidemark.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.Wire;
import dev.tidemark.engine.NumberedRows;
import dev.tidemark.engine.run.Heartbeats;
import dev.tidemark.engine.run.HeldLeases;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.support.Response;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.util.ReflectionTestUtils;

/** Loads of one entity that start together. */
class SharedLoadIT extends NumberedRows {
    private static final int ROWS = 110_000;
    private static final List<String> READERS = List.of("a", "b", "c");

    /** A row with a NULL note, as COPY sends it. */
    private static final int BYTES_A_ROW = 23;

    @Autowired
    private SharedScans scans;

    @Autowired
    private HeldLeases held;

    @Autowired
    private Heartbeats heartbeats;

    private Object usualPatience;
    private Wire wire;

    @BeforeEach
    void waitForEachOtherHoweverSlowTheMachine() throws IOException {
        usualPatience = ReflectionTestUtils.getField(scans, "patience");
        ReflectionTestUtils.setField(scans, "patience", Duration.ofMinutes(1));
        wire = new Wire(db.settings());
    }

    @AfterEach
    void restore() throws IOException {
        ReflectionTestUtils.setField(scans, "patience", usualPatience);
        READERS.forEach(name -> api.delete(path(name) + "?force=true"));
        wire.close();
    }

    @ParameterizedTest
    @CsvSource({"NONE, 110000, 0", "TRIGGER, 210000, 2"})
    void theSourceIsReadOnceAndEachRunIsWholeByItself(String method, int rows, int splits) throws SQLException {
        define(rows, "{\"method\":\"" + method + "\"}");
        long before = wire.carried();

        startTogether("{}", "{}", "{}");

        READERS.forEach(this::awaitComplete);
        assertThat(wire.carried() - before).isBetween((long) rows * BYTES_A_ROW, rows * BYTES_A_ROW * 3L / 2);
        assertThat(STATE.number(
                        "SELECT count(*) FROM spill_split JOIN run ON id = run_id WHERE entity = ? AND finished",
                        entity))
                .isEqualTo(3L * splits);
        api.delete(path("a") + "?force=true").expect(200);
        db.execute("DELETE FROM " + table + " WHERE id = 7");
        for (String name : List.of("b", "c")) {
            assertThat(loaded(name)).isEqualTo(range(1, rows));
            if (method.equals("TRIGGER")) {
                api.post(path(name) + "/runs/1/ack").expect(200);
                assertThat(ids(api.post(path(name) + "/delta"))).containsExactly(7L);
            }
        }
    }

    @Test
    void noLoadGetsTheRowsOrColumnsOfAnother() throws SQLException {
        define(ROWS, "{\"method\":\"TRIGGER\"}");

        startTogether("{}", "{\"filters\":[{\"field\":\"id\",\"op\":\"GT\",\"value\":5}]}", "{\"columns\":[\"id\"]}");

        READERS.forEach(this::awaitComplete);
        assertThat(loaded("a")).isEqualTo(range(1, ROWS));
        assertThat(loaded("b")).isEqualTo(range(6, ROWS));
        assertThat(rows("a").lines().get(0)).contains("note");
        assertThat(rows("c").lines().get(0)).doesNotContain("note");
    }

    @Test
    void loadsThatKeepALedgerEachKeepTheirOwn() throws SQLException {
        define(ROWS, "{\"method\":\"COMPARE\"}");

        startTogether("{}", "{}", "{}");

        READERS.forEach(this::awaitComplete);
        db.execute("DELETE FROM " + table + " WHERE id = 7");
        for (String name : READERS) {
            api.post(path(name) + "/runs/1/ack").expect(200);
            assertThat(ids(api.post(path(name) + "/delta"))).containsExactly(7L);
        }
    }

    /** One of the two is a rider, whoever leads. */
    @Test
    void cancellingLoadsStopsNoOther() throws SQLException {
        stallHalfWay();

        api.post(path("a") + "/runs/1/cancel").expect(200);
        api.post(path("b") + "/runs/1/cancel").expect(200);
        wire.flow();

        awaitComplete("c");
        assertThat(loaded("c")).isEqualTo(range(1, ROWS));
        assertThat(count("status = 'CANCELLED'")).isEqualTo(2);
    }

    @Test
    void ridersGoOnByThemselvesWhenTheirLeaderFails() throws SQLException {
        stallHalfWay();

        wire.cut();

        await().until(() -> count("status = 'COMPLETE'") == 2 && count("status = 'FAILED'") == 1);
        for (String name : READERS) {
            resumeIfFailed(name);
            assertThat(loaded(name)).isEqualTo(range(1, ROWS));
        }
    }

    @Test
    void aLatePulseDoesNotUndoAHandOver() throws SQLException {
        stallHalfWay();
        RunLease lease = held.all().stream()
                .filter(each -> each.subscription().entity().equals(entity))
                .findFirst()
                .orElseThrow();

        // The packages before the stall may still be on their way, and each of them beats.
        await().until(() -> {
            heartbeats.giveUp(lease);
            heartbeats.beat(List.of(lease));
            return heartbeats.isStale(lease.runId());
        });
    }

    private void stallHalfWay() throws SQLException {
        define(ROWS, "{\"method\":\"TRIGGER\"}");
        wire.stallAfter(ROWS * BYTES_A_ROW / 2);
        String settings = "{\"packageRows\":10000}";
        startTogether(settings, settings, settings);
        await().until(() -> count("packages > 0") == READERS.size());
    }

    private void define(int rows, String delta) {
        db.execute("INSERT INTO %1$s SELECT generate_series(1, %2$d); ANALYZE %1$s".formatted(table, rows));
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","delta":%s}""", connection(wire.settings()), table, delta)
                .expect(201);
        if (delta.contains("TRIGGER")) {
            // Installing triggers would give way to the lock that holds the loads back.
            subscribe("{\"initMode\":\"WITHOUT_DATA\"}");
            api.post(reader + "/runs").expect(201);
        }
    }

    private void startTogether(String... settings) throws SQLException {
        for (int i = 0; i < settings.length; i++) {
            api.put(path(READERS.get(i)), settings[i]).expect(201);
        }
        try (Connection gate = db.begin("LOCK " + table)) {
            READERS.forEach(name ->
                    api.header("Prefer", "wait=0").post(path(name) + "/runs").expect(202));
            await().until(() -> {
                synchronized (scans) {
                    return ((List<?>) ReflectionTestUtils.getField(scans, "tickets")).size() >= READERS.size();
                }
            });
        }
    }

    private void awaitComplete(String name) {
        await().until(() -> status(name).equals("COMPLETE"));
    }

    private void resumeIfFailed(String name) {
        if (status(name).equals("FAILED")) {
            api.header("Prefer", "wait=120").post(path(name) + "/runs").expect(201);
        }
    }

    private String status(String name) {
        return api.get(path(name) + "/runs/1").text("/status");
    }

    private long count(String condition) {
        return STATE.number(
                "SELECT count(*) FROM run WHERE entity = ? AND subscriber <> 'reader' AND " + condition, entity);
    }

    private Response rows(String name) {
        return api.get(path(name) + "/runs/1/rows").expect(200);
    }

    private List<Long> loaded(String name) {
        Stream<String> ids = rows(name).lines().stream()
                .map(line -> line.substring(line.indexOf("\"id\":") + 5, line.lastIndexOf(',')));
        return ids.map(Long::valueOf).sorted().toList();
    }

    private String path(String name) {
        return "/subscriptions/" + entity + "/" + name;
    }
}
