package dev.tidemark.observability.monitor;

import static dev.tidemark.observability.monitor.MonitorPagesIT.pageText;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.api.security.KeyedService;
import dev.tidemark.input.Json;
import dev.tidemark.support.Api;
import dev.tidemark.support.ServiceTest;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chromium.ChromiumNetworkConditions;
import org.openqa.selenium.interactions.Actions;

class MonitorIT extends ServiceTest {
    private static final String MARKUP = "<img src=x id=injected>[[${7*6}]]";

    private Chromium browser;

    @BeforeAll
    void startBrowser() {
        browser = Chromium.start();
    }

    @AfterAll
    void stopBrowser() {
        if (browser != null) {
            browser.close();
        }
    }

    @BeforeEach
    void resetBrowser() {
        browser.driver().get("about:blank");
        browser.useKey(null);
        browser.resize(1280, 900);
        browser.errors();
    }

    @Test
    void anAdminMakesAReplicationWhichIsOneLineThatOpensIntoItsTables() {
        String name = unique("made");
        db.execute("""
                CREATE SCHEMA %1$s; CREATE TABLE %1$s.ticked (id int PRIMARY KEY); CREATE TABLE %1$s.other (id int);
                INSERT INTO %1$s.ticked VALUES (1), (2)""".formatted(name));
        TestDatabase dwh = newDatabase();
        String target = connection(dwh.settings().asTarget());
        open("/?q=" + name);
        try {
            browser.find("#new-replication").click();
            browser.find("[name=replication]").sendKeys(name);
            browser.find("[name=all]").click();
            for (String choice : List.of(
                    "[name=source] [value='" + connection + "']",
                    "[value='" + name + ".ticked']",
                    "[name=destination] [value='" + target + "']")) {
                await().until(() -> !browser.findAll(choice).isEmpty());
                browser.find(choice).click();
            }
            browser.find("#show-plan").click();
            awaitText("#plan", name + ".ticked to");
            api.get("/replications/" + name).expect(404);
            browser.find("#start").click();

            awaitText(".replication summary", "as of");
            assertThat(dwh.strings("SELECT id::text FROM " + name + ".ticked ORDER BY 1"))
                    .containsExactly("1", "2");
            assertThat(browser.findAll("#subscriptions")).isEmpty();
            browser.find(".replication summary").click();
            db.execute("DROP TABLE " + name + ".ticked");
            api.post("/replications/" + name + "/runs");
            awaitText(".replication.BROKEN summary", "DEGRADED");
            assertThat(browser.text(".replication[open] tbody"))
                    .contains(name + ".ticked", "DROPPED")
                    .doesNotContain("other");
            assertThat(browser.errors()).isEmpty();
        } finally {
            api.delete("/replications/" + name);
        }
    }

    @Test
    void theSearchNarrowsTheListAndKeepsTheFocus() {
        String entity = entity();
        api.put("/subscriptions/" + entity + "/one").expect(201);
        api.put("/subscriptions/" + entity + "/two").expect(201);
        api.post("/subscriptions/" + entity + "/two/pause").expect(200);
        open("/?q=" + entity + "/");

        browser.find("#search").sendKeys(" PAUSED");

        await().until(() -> browser.findAll("#subscriptions tbody tr").size() == 1);
        assertThat(browser.driver().switchTo().activeElement().getDomProperty("value"))
                .endsWith("/ PAUSED");
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void anAdminRunsPausesAndReinitsByKeyboardAlone() {
        String entity = entity();
        api.put("/subscriptions/" + entity + "/reader").expect(201);
        open("/?q=" + entity + "/");

        press(entity + " / reader");
        awaitText("h1", "reader");
        press("Run now");
        awaitText("#runs", "COMPLETE");
        awaitText("#pointer", "3");
        assertThat(browser.findAll("#charts canvas")).hasSize(2).allMatch(WebElement::isDisplayed);

        press("Pause");
        awaitText("#status", "PAUSED");
        assertThat(focused()).isEqualTo("Resume");
        press("Resume");
        awaitText("#status", "ACTIVE");

        press("Reinit");
        press("Go back");
        assertThat(api.get("/subscriptions/" + entity + "/reader").text("/pointer"))
                .isEqualTo("3");
        press("Reinit");
        press("Reinit");
        awaitText("#findings", "since the reinit");
        awaitText("#pointer", "–");
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void aQuestionAskedAgainAtOnceTakesItsOwnAnswer() {
        String entity = entity();
        api.post("/subscriptions/" + entity + "/reader/delta?ack=auto").expect(200);
        open("/monitor/" + entity + "/reader");

        // As in a busy browser, the dialog is open again before its first closing is announced.
        browser.driver().executeAsyncScript("""
                document.getElementById('confirm').addEventListener('close', () => arguments[0]());
                ['reinit', 'confirm-no', 'reinit'].forEach(id => document.getElementById(id).click());
                """);
        assertThat(browser.text("#outcome")).isEmpty();
        browser.find("#confirm-yes").click();

        awaitText("#pointer", "–");
    }

    @Test
    void aLiveRunShowsItsProgressAndCanBeCancelled() throws SQLException {
        String entity = unique("slow");
        db.execute("""
                CREATE TABLE %1$s (id int PRIMARY KEY, filler text);
                INSERT INTO %1$s SELECT n, repeat('x', 500) FROM generate_series(1, 9000) n;
                ANALYZE %1$s;
                CREATE VIEW %1$s_view AS
                SELECT *, CASE WHEN id = 8000 THEN pg_advisory_xact_lock_shared(7)::text END AS gate FROM %1$s
                """.formatted(entity));
        api.put("/entities/" + entity, """
                {"connection": "%s", "table": "%s_view", "delta": {"method": "NONE"}}
                """, connection, entity).expect(201);
        api.put("/subscriptions/" + entity + "/reader", "{\"packageRows\": 1000}")
                .expect(201);

        try (Connection gate = db.begin("SELECT pg_advisory_xact_lock(7)")) {
            open("/monitor/" + entity + "/reader");
            browser.find("#run").click();
            awaitText("#findings", ",000 rows of about 9,000");
            assertThat(browser.find("progress").getDomAttribute("max")).isEqualTo("9000");
            assertThat(browser.find("#run").isEnabled()).isFalse();

            browser.find("#cancel").click();
            browser.find("#confirm-yes").click();
            awaitText("#runs", "CANCELLED");
            gate.rollback();
        }
        assertThat(browser.findAll("progress")).isEmpty();
    }

    @Test
    void aTargetShowsWithItsCyclesOrItsPendingMasterData() {
        String entity = entity();
        String name = unique("dwh");
        TestDatabase warehouse = newDatabase();
        String dwh = connection(warehouse.settings().asTarget());
        String staged = "/subscriptions/" + entity + "/staged";
        String master = "/subscriptions/" + entity + "/master";
        api.put("/staging-areas/" + name, "{\"connection\": \"%s\", \"schema\": \"stage\"}", dwh)
                .expect(201);
        api.put("/characteristics/" + name, """
                {"connection": "%s", "schema": "md", "key": ["id"], "attributes": ["owner"]}
                """, dwh).expect(201);
        api.put(staged).expect(201);
        api.put(master).expect(201);
        api.put(staged + "/target", "{\"kind\": \"STAGING\", \"area\": \"%s\", \"table\": \"items\"}", name)
                .expect(201);
        api.put(master + "/target", "{\"kind\": \"ATTRIBUTES\", \"characteristic\": \"%s\"}", name)
                .expect(201);
        api.post("/staging-areas/" + name + "/cycles").expect(201);
        api.post(master + "/runs").expect(201);
        db.execute("UPDATE " + entity + " SET owner = 'Bob' WHERE id < 3");
        api.post(master + "/runs", "{\"type\": \"FULL\"}").expect(201);
        await().until(() ->
                api.get(master + "/target").json().path("appliedRun").asLong() == 2);

        open("/monitor/" + entity + "/staged");
        awaitText("#target", "items: 3 rows");
        assertThat(browser.text("#target")).contains("STAGING", "OPEN");
        assertThat(pageText(api, "/monitor/" + entity + "/master/target")).contains("2 changed, 0 deleted");

        warehouse.execute("ALTER TABLE md.p_" + name + " ADD CHECK (owner <> 'Cy')");
        db.execute("UPDATE " + entity + " SET owner = 'Cy'");
        api.post(master + "/runs", "{\"type\": \"FULL\"}").expect(201);
        await().untilAsserted(() ->
                assertThat(pageText(api, "/monitor/" + entity + "/master")).contains("Target failed", "Target FAILED"));
        assertThat(api.root().get("/actuator/prometheus").lines())
                .contains("tidemark_target_failed{entity=\"" + entity + "\",subscriber=\"master\"} 1.0");
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void markupInANameAnErrorOrAPointerShowsAsText() {
        String entity = unique("markup");
        String table = '"' + MARKUP + '"';
        db.execute("CREATE TABLE " + table + " (id int PRIMARY KEY, range text NOT NULL)");
        db.execute("INSERT INTO " + table + " VALUES (1, ?)", MARKUP);
        api.put("/entities/" + entity, """
                {"connection": "%s", "table": %s, "delta": {"method": "NUMERIC", "field": "id", "rangeBy": "range"}}
                """, connection, Json.write(table)).expect(201);
        api.post("/subscriptions/" + entity + "/reader/delta?ack=auto").expect(200);
        db.execute("DROP TABLE " + table);

        open("/monitor/" + entity + "/reader");
        browser.find("#run").click();
        awaitText("#findings", MARKUP);
        assertThat(browser.text("#outcome")).doesNotContain("started");
        assertThat(List.of("#pointer", "#definition", "#runs"))
                .allMatch(part -> browser.text(part).contains(MARKUP));
        assertThat(browser.findAll("#injected")).isEmpty();

        open("/");
        browser.find("#search").sendKeys(MARKUP + " no-such-word");
        awaitText("#no-match", MARKUP);
        open("/?q=" + entity + "/");
        assertThat(browser.text("#subscriptions")).contains(MARKUP);
        assertThat(browser.findAll("#injected")).isEmpty();
    }

    @Test
    void bothPagesFitAPhoneAndLoadNothingFromElsewhere() {
        String entity = entity();
        String subscriber = "x".repeat(63);
        api.post("/subscriptions/" + entity + "/" + subscriber + "/delta").expect(200);
        browser.resize(360, 740);

        for (String page : List.of("/", "/monitor/" + entity + "/" + subscriber)) {
            open(page);
            assertThat((Long) browser.driver().executeScript("return document.documentElement.scrollWidth"))
                    .isLessThanOrEqualTo(360);
            assertThat((List<?>) browser.driver()
                            .executeScript("return performance.getEntriesByType('resource').map(r => r.name)"))
                    .isNotEmpty()
                    .allMatch(address -> address.toString().startsWith(api.origin()));
        }
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void aPageThatCannotRefreshSaysThatItIsOld() {
        open("/");
        ChromiumNetworkConditions offline = new ChromiumNetworkConditions();
        offline.setOffline(true);
        browser.driver().setNetworkConditions(offline);
        try {
            browser.find("#search").sendKeys("x");
            awaitText("#stale", "does not answer");
        } finally {
            browser.driver().deleteNetworkConditions();
        }
        browser.find("#search").sendKeys("x");
        await().until(() -> !browser.find("#stale").isDisplayed());

        open("/monitor/absent/reader");
        assertThat(browser.text("main")).contains("There is no subscription absent/reader");
    }

    @Test
    void aPersonSignsInActsAndSignsOut() {
        String entity = KeyedService.newEntity("own");
        Api admin = KeyedService.as(KeyedService.ADMIN);
        admin.put("/subscriptions/" + entity + "/own").expect(201);

        // The browser is given Basic credentials once, and then sends them by itself.
        browser.driver().get(admin.origin().replace("//", "//me:" + KeyedService.ADMIN + "@") + "/");
        browser.driver().get(admin.origin() + "/monitor/" + entity + "/own");
        browser.find("#pause").click();
        awaitText("#status", "PAUSED");

        browser.find("#caller a").click();
        awaitText("h1", "Signed out");
        assertThat(browser.driver().executeAsyncScript("""
                fetch('/', { headers: { 'Tidemark-Refresh': 'true' } }).then(answer => arguments[0](answer.status))
                """)).isEqualTo(401L);
    }

    @Test
    void anOpenPageSaysThatItsKeyWasWithdrawn() {
        browser.useKey(KeyedService.VIEWER);
        browser.driver().get(KeyedService.anonymous().origin());

        browser.useKey("withdrawn");
        browser.find("#search").sendKeys("x");

        awaitText("h1", "Not signed in");
        assertThat(browser.text("header")).doesNotContain("on-call");
        assertThat(browser.find("#live").isSelected()).isFalse();
    }

    private String entity() {
        String name = unique("watched");
        db.execute("CREATE TABLE " + name + " (id int PRIMARY KEY, owner text); INSERT INTO " + name
                + " VALUES (1), (2), (3)");
        api.put("/entities/" + name, """
                {"connection": "%s", "table": "%s", "delta": {"method": "NUMERIC", "field": "id"}}
                """, connection, name).expect(201);
        return name;
    }

    private void open(String path) {
        browser.driver().get(api.origin() + path);
    }

    private void awaitText(String selector, String text) {
        await().untilAsserted(() -> assertThat(browser.text(selector)).contains(text));
    }

    /** Tabs to the control with this text, and presses Enter. */
    private void press(String text) {
        for (int tabs = 0; tabs < 40 && !focused().equals(text); tabs++) {
            new Actions(browser.driver()).sendKeys(Keys.TAB).perform();
        }
        assertThat(focused()).isEqualTo(text);
        new Actions(browser.driver()).sendKeys(Keys.ENTER).perform();
    }

    private String focused() {
        return (String) browser.driver().executeScript("return document.activeElement.innerText");
    }
}
