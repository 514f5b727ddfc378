package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.TestSource;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.execution.RunContext;
import dev.tidemark.engine.execution.RunContextLoader;
import dev.tidemark.engine.run.HeldLeases;
import dev.tidemark.engine.run.RunLease;
import dev.tidemark.source.mysql.TestMysql;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** An instance has loaded the job of a TRIGGER load, stalls, and plans it when the world has moved on. */
class StalledPlannerIT extends NumberedRows {
    @Autowired
    private RunContextLoader jobs;

    @Autowired
    private HeldLeases held;

    @Test
    void installsNothingBehindADrop() throws SQLException {
        RunContext late = stallAndCancel(TestSource.postgres(db));
        api.delete(reader).expect(200);

        Throwable refusal = catchThrowable(() -> jobs.plan(late));

        assertThat(db.strings("SELECT tgname FROM pg_trigger WHERE tgrelid = ?::regclass", table))
                .isEmpty();
        assertThat(refusal).isInstanceOf(RunLease.Lapsed.class);
    }

    @Test
    void leavesItsSuccessorsHoldAloneOnPostgres() throws SQLException {
        assertSuccessorGoesOn(TestSource.postgres(db));
    }

    @Test
    void leavesItsSuccessorsHoldAloneOnMysql() throws SQLException {
        TestSource mysql = TestMysql.create();
        mysql.execute("CREATE TABLE " + table + " (id bigint PRIMARY KEY, note text)");
        assertSuccessorGoesOn(mysql);
    }

    private void assertSuccessorGoesOn(TestSource source) throws SQLException {
        RunContext late = stallAndCancel(source);
        api.post(reader + "/delta?ack=auto").expect(200);
        source.execute("INSERT INTO " + table + " VALUES (2, 'b')");

        Throwable refusal = catchThrowable(() -> jobs.plan(late));

        assertThat(ids(api.post(reader + "/delta").expect(200))).containsExactly(2L);
        assertThat(refusal).isInstanceOf(RunLease.Lapsed.class);
    }

    private RunContext stallAndCancel(TestSource source) throws SQLException {
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","delta":{"method":"TRIGGER"}}""", connection(source.settings()), table)
                .expect(201);
        subscribe("{}");
        try (Connection writer = source.begin("INSERT INTO " + table + " VALUES (1, 'a')")) {
            api.header("Prefer", "wait=0").post(reader + "/runs").expect(202);
            RunContext late = jobs.load(new RunLease(new SubscriptionId(entity, "reader"), runId(1), 1, 1), null);
            api.post(reader + "/runs/1/cancel").expect(200);
            await().until(() -> !held.contains(late.lease()));
            return late;
        }
    }
}
