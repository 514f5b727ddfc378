package dev.tidemark.engine.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Api;
import dev.tidemark.support.Dump;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Copies of a state database, each with a service process of its own, on the sources and targets of the original. */
@Tag("slow")
class RelocationIT {
    private static final String NIGHTLY = "/subscriptions/orders/nightly";
    private static final String MIRROR = "/subscriptions/orders/mirror";
    private static final String TRIGGERS = "SELECT concat_ws(' ', oid, xmin) FROM pg_trigger ORDER BY oid";

    @AutoClose
    private final TestDatabase shop = TestDatabase.create();

    @AutoClose
    private final TestDatabase warehouse = TestDatabase.create();

    @AutoClose
    private final TestDatabase state = TestDatabase.create();

    @AutoClose
    private final TestDatabase copiedState = TestDatabase.create();

    private long lastRun;
    private int changes;

    @Test
    void aCopyHarmsNothingUntilItsOriginalIsGoneAndARestoreUsesNoNumberTwice() throws Exception {
        try (ServiceProcess original = service(state).start();
                ServiceProcess copy = service(copiedState)) {
            Api api = original.api();
            define(api);
            Replica nightly = new Replica(api, "orders", "nightly", "id");
            Replica customers = new Replica(api, "customers", "nightly", "id");
            customers.sync();
            follow(api, nightly);
            Dump dump = Dump.of(state);
            follow(api, nightly);
            List<String> triggers = shop.strings(TRIGGERS);

            dump.restoreInto(copiedState);
            tryOut(copy.start().api());

            assertThat(shop.strings(TRIGGERS)).isNotEmpty().isEqualTo(triggers);
            follow(api, nightly);
            assertThat(customers.sync()).hasSize(changes);
            customers.assertMatches(shop, "TABLE customers");
            assertThat(state.strings("SELECT entity || '/' || subscriber FROM run WHERE type = 'INIT'"))
                    .containsExactlyInAnyOrder("orders/nightly", "orders/mirror", "customers/nightly");

            original.kill();
            follow(copy.api(), nightly);
            follow(copy.api(), nightly);

            copy.kill();
            dump.restoreInto(state);
            follow(original.start().api(), nightly);
            follow(api, nightly);
            assertThat(original.log() + copy.log()).doesNotContain(": Incident ");
        }
    }

    private ServiceProcess service(TestDatabase stateDatabase) {
        return ServiceProcess.on(stateDatabase)
                .withConnection("shop", shop)
                .withConnection("warehouse", warehouse)
                .with("tidemark.connections.warehouse.target", true)
                .with("tidemark.runs.upkeep-interval", "1s")
                .with("tidemark.targets.takeover-after", "10s");
    }

    private void define(Api api) {
        for (String table : List.of("orders", "customers")) {
            shop.execute("CREATE TABLE %1$s (id int PRIMARY KEY); INSERT INTO %1$s SELECT generate_series(1, 20)"
                    .formatted(table));
            api.put("/entities/" + table, """
                    {"connection":"shop","table":"%s","delta":{"method":"TRIGGER"}}""", table).expect(201);
        }
        api.put(MIRROR).expect(201);
        api.put(MIRROR + "/target", """
                {"kind":"TABLE","connection":"warehouse","table":"public.orders"}""").expect(201);
    }

    /** What people do with a copy: they read, try to apply, and clear up. */
    private void tryOut(Api copy) {
        List<String> mirrored = ids(warehouse);
        change();
        Replica trial = new Replica(copy, "customers", "nightly", "id");
        trial.sync();
        trial.assertMatches(shop, "TABLE customers");

        copy.post(MIRROR + "/runs").expect(201);
        assertThat(copy.post(MIRROR + "/target/apply").expect(409, "CONFLICT").detail())
                .contains("copy");
        assertThat(ids(warehouse)).isEqualTo(mirrored);

        copy.delete(trial.path()).expect(200);
        copy.delete("/entities/customers").expect(200);
    }

    /** Changes the source, and lets the reader and the mirror follow through this service, as their jobs would. */
    private void follow(Api api, Replica reader) {
        change();
        Response delta;
        do {
            delta = api.post(NIGHTLY + "/delta").expect(200);
            assertThat(delta.run()).as("a run's number").isGreaterThan(lastRun);
            lastRun = delta.run();
            reader.apply(delta);
            api.post(NIGHTLY + "/runs/" + delta.run() + "/ack").expect(200);
        } while ("true".equals(delta.header("Tidemark-More")));
        reader.assertMatches(shop, "TABLE orders");

        await().pollInterval(Duration.ofMillis(500)).untilAsserted(() -> {
            api.post(MIRROR + "/runs");
            api.post(MIRROR + "/target/apply").expect(200);
            assertThat(ids(warehouse)).isEqualTo(ids(shop));
        });
    }

    private void change() {
        changes++;
        shop.execute(
                "DELETE FROM orders WHERE id = %1$d; INSERT INTO orders VALUES (-%1$d); INSERT INTO customers VALUES (-%1$d)"
                        .formatted(changes));
    }

    private static List<String> ids(TestDatabase database) {
        return database.strings("SELECT id FROM orders ORDER BY id");
    }
}
