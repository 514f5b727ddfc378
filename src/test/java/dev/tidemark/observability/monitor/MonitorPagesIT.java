package dev.tidemark.observability.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.api.security.KeyedService;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.util.HtmlUtils;

/** Checks the pages as they are served. What needs a script is in {@link MonitorIT}. */
class MonitorPagesIT extends ServiceTest {
    private static final String GREEN = "class=\"FINE\"";

    @Autowired
    private Healing healing;

    private String entity;
    private String subscription;
    private String page;

    @BeforeEach
    void defineEntity() {
        entity = unique("watched");
        subscription = "/subscriptions/" + entity + "/reader";
        page = "/monitor/" + entity + "/reader";
        db.execute("CREATE TABLE %1$s (id int PRIMARY KEY, kind int); INSERT INTO %1$s VALUES (1), (2), (3)"
                .formatted(entity));
        api.put("/entities/" + entity, """
                {"connection": "%s", "table": "%s", "delta": {"method": "NUMERIC", "field": "id"}}
                """, connection, entity).expect(201);
    }

    @Test
    void theOverviewPutsTheWorstFirstAndSaysWhatHoldsEachAndWhatToDo() throws SQLException {
        String path = "/subscriptions/" + entity;
        List.of("a-fine", "b-held", "c-gone")
                .forEach(name -> api.post(path + "/" + name + "/delta?ack=auto").expect(200));
        api.post(path + "/d-unread/delta").expect(200);
        api.post(path + "/f-full/delta").expect(200);
        STATE.execute("""
                INSERT INTO run SELECT copy.*
                FROM run, generate_series(2, 10000) n,
                     jsonb_populate_record(run, jsonb_build_object('id', -n, 'number', n)) copy
                WHERE run.entity = ? AND run.subscriber = 'f-full'
                """, entity);
        try (Connection open = db.begin("INSERT INTO " + entity + " VALUES (4)")) {
            db.execute("INSERT INTO " + entity + " VALUES (5)");
            api.post(path + "/b-held/delta?ack=auto").expect(200);
            open.rollback();
        }
        api.put(path + "/e-failed").expect(201);
        db.execute("DROP TABLE " + entity);
        String detail = api.post(path + "/e-failed/runs").detail();
        STATE.execute(
                "UPDATE subscription SET last_success_at = now() - interval '50 h' WHERE entity = ? AND subscriber = 'c-gone'",
                entity);
        STATE.execute(
                "UPDATE run SET ended_at = now() - interval '30 h' WHERE entity = ? AND subscriber = 'd-unread'",
                entity);

        String overview = overview();

        assertThat(List.of(overview.split("<tr(?= id=)")).stream().skip(1).map(row -> text("<" + row)))
                .satisfiesExactly(
                        row -> assertThat(row).contains("e-failed", "Run 1 failed", detail, "Remove the cause."),
                        row -> assertThat(row)
                                .contains("f-full", "Backlog is full", "10,000 runs", "Have the reader confirm"),
                        row -> assertThat(row).contains("b-held", "Pointer held"),
                        row -> assertThat(row).contains("c-gone", "2 d 2 h", "Nobody reads", "Look at the reader."),
                        row -> assertThat(row).contains("d-unread", "3 rows", "1 run, oldest 1 d 6 h", "Not confirmed"),
                        row -> assertThat(row).contains("a-fine", "ACTIVE", "nothing"));
        assertThat(detail).contains(entity).doesNotContain("{name}");
        assertThat(overview).containsPattern("<title>\\(\\d+\\) Tidemark");
        api.delete(path + "/f-full").expect(200);
    }

    @Test
    void nothingButARunThatSucceedsMakesASubscriptionGreen() {
        api.put(subscription).expect(201);
        assertThat(overview()).contains("Not loaded yet").doesNotContain(GREEN);
        read();
        assertThat(overview()).contains(GREEN);

        db.execute("ALTER TABLE " + entity + " RENAME TO away_" + entity);
        api.post(subscription + "/runs").expect(422);
        api.post(subscription + "/runs/2/cancel").expect(200);
        assertThat(overview()).contains("Run 2 failed").doesNotContain(GREEN);
        api.post(subscription + "/reinit").expect(200);
        assertThat(overview()).contains("Run 2 failed", "since the reinit").doesNotContain(GREEN);

        db.execute("ALTER TABLE away_" + entity + " RENAME TO " + entity);
        read();
        assertThat(overview()).contains(GREEN);
    }

    @Test
    void aHealShowsWithItsReasonBeforeAndAfterAndCallsNobody() {
        read();

        healing.reportGap(new SubscriptionId(entity, "reader"), "The source was restored.");
        assertThat(overview()).contains("Heal pending", "The source was restored.", "class=\"NOTE\"");

        read();
        assertThat(overview()).contains("Healed", "class=\"NOTE\"").doesNotContain("Heal pending");
        assertThat(pageText(api, page)).contains("Heals: The source was restored.", "Last heal run 2");
    }

    @Test
    void aTableThatIsMadeAgainWithLowerIdsHeals() {
        read();
        db.execute("DROP TABLE " + entity);
        api.post(subscription + "/runs").expect(422);
        db.execute(
                "CREATE TABLE %1$s (id int PRIMARY KEY, kind int); INSERT INTO %1$s VALUES (1, 7)".formatted(entity));

        Response run = api.post(subscription + "/runs");

        assertThat(run.text("/rows")).isEqualTo("1");
        assertThat(pageText(api, page)).contains("Healed", run.text("/healed")).doesNotContain("failed");
    }

    @Test
    void thePageAndTheMetricsShowWhatTheComparisonFound() {
        read();
        db.execute("DELETE FROM %1$s WHERE id = 1; UPDATE %1$s SET kind = 1".formatted(entity));

        read();

        assertThat(pageText(api, page)).contains("Last comparison", "run 2 found 2 upserts and 1 delete");
        String labels = "{entity=\"" + entity + "\",subscriber=\"reader\"} ";
        assertThat(api.root().get("/actuator/prometheus").lines())
                .contains(
                        "tidemark_subscription_last_comparison_upserts" + labels + "2.0",
                        "tidemark_subscription_last_comparison_deletes" + labels + "1.0");
    }

    @Test
    void aPauseUnderAStopShowsAndCanBeUndone() {
        api.put(subscription, "{\"onGap\": \"STOP\"}").expect(201);
        read();
        healing.reportGap(new SubscriptionId(entity, "reader"), "The source was restored.");

        api.post(subscription + "/pause").expect(200);

        assertThat(html(page)).contains("Needs a reinit", "No run starts until it is resumed.", "/reader/resume\"");
    }

    @Test
    void theReinitDialogSaysWhatIsLostAndOffersALoad() {
        api.put(subscription).expect(201);
        api.put(subscription + "-1", "{\"initMode\": \"WITHOUT_DATA\"}").expect(201);
        api.put(subscription + "-2", "{\"startPointer\": 2}").expect(201);

        assertThat(html(page)).contains("initial load of all rows").doesNotContain("are lost", "load=true");
        assertThat(html(page + "-1")).contains("Nothing is loaded.", "are lost", "/reinit?load=true");
        assertThat(html(page + "-2")).contains("goes back to 2", "are lost", "/reinit?load=true");
    }

    @Test
    void aRunsWarningIsAFinding() {
        api.put("/entities/" + entity + "-sums", """
                {"connection": "%s", "table": "%s", "delta": {"method": "NUMERIC", "field": "kind", "type": "ADDITIVE"}}
                """, connection, entity).expect(201);

        api.post("/subscriptions/" + entity + "-sums/reader/delta?ack=auto").expect(200);

        assertThat(html("/?q=" + entity + "-sums/"))
                .contains("The last run warns", "were skipped", "class=\"WARNING\"");
    }

    @Test
    void aSchemaChangeShowsOnThePageAndTheTargetAndCallsNobody() {
        String warehouse = connection(newDatabase().settings().asTarget());
        api.put(subscription).expect(201);
        api.put(
                        subscription + "/target",
                        "{\"kind\": \"TABLE\", \"connection\": \"%s\", \"table\": \"copy\"}",
                        warehouse)
                .expect(201);
        api.post(subscription + "/runs").expect(201);

        db.execute("ALTER TABLE %1$s ADD note text; INSERT INTO %1$s VALUES (4)".formatted(entity));
        api.post(subscription + "/runs").expect(201);

        assertThat(api.get(subscription + "/target").text("/schemaChange/changes/0"))
                .contains("'note' is new");
        assertThat(overview()).contains("Schema changed", "'note' is new").doesNotContain("The last run warns");
        await().untilAsserted(
                        () -> assertThat(pageText(api, page)).contains("Target CURRENT", "As of 20", "through run 2"));
        assertThat(api.get("/targets?status=current").body()).contains(entity);
        assertThat(api.get("/targets?status=FAILED").expect(200).body()).doesNotContain(entity);
    }

    @Test
    void listsFilterByStatus() {
        read();
        api.put(subscription + "-paused").expect(201);
        api.post(subscription + "-paused/pause").expect(200);
        db.execute("DROP TABLE " + entity);
        api.post(subscription + "/runs").expect(422);

        assertThat(api.items("/subscriptions?status=paused,NEEDS_REINIT,&limit=1"))
                .filteredOn(item -> item.path("entity").asString().equals(entity))
                .map(item -> item.path("subscriber").asString())
                .containsExactly("reader-paused");
        assertThat(api.items(subscription + "/runs?status=COMPLETE&limit=1"))
                .map(run -> run.path("number").asInt())
                .containsExactly(1);
        assertThat(api.get("/subscriptions?status=broken").expect(400).detail()).contains("one of", "PAUSED");
    }

    @Test
    void eachRoleSeesAndMayDoOnlyItsPartAndARefusalIsAPage() {
        String own = KeyedService.newEntity("own");
        Api admin = KeyedService.as(KeyedService.ADMIN);
        Api viewer = KeyedService.as(KeyedService.VIEWER);
        Api consumer = KeyedService.as(KeyedService.CONSUMER).root().header("Accept", "text/html");
        admin.put("/subscriptions/" + own + "/own").expect(201);
        admin.put("/subscriptions/" + own + "/theirs").expect(201);

        assertThat(pageText(consumer, "/")).contains(own + " / own").doesNotContain("theirs", "Spill");
        assertThat(pageText(viewer, "/")).contains(own + " / theirs", "Spill");
        assertThat(viewer.root().get("/monitor/" + own + "/own").expect(200).body())
                .doesNotContain("data-post");

        assertThat(text(consumer.get("/monitor/" + own + "/theirs").expect(403).body()))
                .contains("may not use the subscriber 'theirs'", "All subscriptions", "Sign in with another key");
        Response withdrawn = consumer.bearer("withdrawn").get("/").expect(401);
        assertThat(text(withdrawn.body())).contains("Not signed in", "Sign in");
        assertThat(withdrawn.header("WWW-Authenticate")).startsWith("Basic");
        consumer.get("/api/v1/connections").expect(403, "FORBIDDEN");
    }

    static String pageText(Api caller, String path) {
        return text(caller.root().get(path).expect(200).body());
    }

    private static String text(String html) {
        return HtmlUtils.htmlUnescape(
                html.replaceAll("<[^>]*>", " ").replaceAll("\\s+", " ").replace(" ,", ","));
    }

    private void read() {
        api.post(subscription + "/delta?ack=auto").expect(200);
    }

    private String overview() {
        return html("/?q=" + entity + "/");
    }

    private String html(String path) {
        return api.root().get(path).expect(200).body().replace("&#39;", "'");
    }
}
