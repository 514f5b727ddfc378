package dev.tidemark.sink.postgres.masterdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AttributesIT extends MasterDataTest {

    @Test
    void oneKeyGoesThroughItsVersions() {
        Feed feed = owners();
        load(feed, "Ann");
        assertVersions("A/ Ann", "Ann", "Ann");
        load(feed, "Ann");
        assertVersions("A/ Ann", "Ann", "Ann");
        load(feed, "Bob");
        assertVersions("A/D Ann, M/I Bob", "Ann", "Bob");
        load(feed, "Cy");
        assertVersions("A/D Ann, M/I Cy", "Ann", "Cy");
        load(feed, "Ann");
        assertVersions("A/ Ann", "Ann", "Ann");

        load(feed, "Cy");
        assertThat(pending()).containsExactly("{kind:ATTRIBUTES,key:{cc:1},old:{owner:Ann},new:{owner:Cy}}");
        assertThat(changeRun().expect(201).text("/changes/0/changedKeys")).isEqualTo("1");
        assertVersions("A/ Cy", "Cy", "Cy");

        feed.change("DELETE FROM %s").load();
        assertVersions("A/D Cy", "Cy", "");
        assertThat(pending()).containsExactly("{kind:ATTRIBUTES,key:{cc:1},old:{owner:Cy},new:null}");
        Response deletion = changeRun().expect(201);
        assertVersions("", "", "");

        assertThat(deletion.text("/changes/0/deletedKeys")).isEqualTo("1");
        assertThat(api.get(deletion.header("Location")).json()).isEqualTo(deletion.json());
        assertThat(api.items("/change-runs?limit=1"))
                .startsWith(deletion.json())
                .hasSizeGreaterThan(1);
    }

    @Test
    void theHistoryOfOneTargetOutlivesAnotherThatIsDownOrNoLongerConfigured() {
        owners();
        Response activation = changeRun().expect(201);
        TestDatabase other = newDatabase();
        String otherConnection = connection(other.settings().asTarget());
        api.put(path + "x", "{\"connection\":\"%s\",\"schema\":\"md\",\"key\":[\"cc\"]}", otherConnection)
                .expect(201);

        other.refuseConnections();
        try {
            assertThat(api.get(activation.header("Location")).json()).isEqualTo(activation.json());
            api.get("/change-runs/999999999").expect(503, "TARGET_UNAVAILABLE");
            api.get("/change-runs").expect(503, "TARGET_UNAVAILABLE");
        } finally {
            sources.remove(otherConnection);
        }

        assertThat(api.items("/change-runs")).startsWith(activation.json());
        api.get("/change-runs/999999999").expect(404);
    }

    @Test
    void aRestoredStateDatabaseGivesNoChangeRunsIdTwice() {
        owners();
        long first = changeRun().expect(201).json().get("id").asLong();
        STATE.execute("SELECT setval('change_run_id', " + first + ", false)");

        assertThat(changeRun().expect(201).json().get("id").asLong()).isGreaterThan(first);
    }

    @Test
    void whatIsDiscardedComesBackWithAFullRun() {
        Feed feed = owners();
        feed.change("INSERT INTO %s VALUES ('1', 'Ann'), ('2', 'Bob')").load();
        feed.change("UPDATE %s SET owner = NULL; DELETE FROM %s WHERE cc = '2'").load();
        List<String> pending = pending();
        assertThat(pending).hasSize(2);

        assertThat(api.delete(path + "/pending").expect(200).text("/deletedKeys"))
                .isEqualTo("1");
        assertVersions("A/ Ann, A/ Bob", "Ann, Bob", "Ann, Bob");
        assertThat(api.get(path + "/pending/counts").text("/changedKeys")).isEqualTo("0");

        feed.load("FULL");
        assertThat(pending()).isEqualTo(pending);
    }

    @Test
    void aReplacingRunLeavesTheKeysOfOtherSubscriptions() {
        Feed first = owners();
        Feed second = feed("\"CC\" varchar(4) PRIMARY KEY, \"OWNER\" text");
        attach(second, "ATTRIBUTES", "").expect(201);
        first.change("INSERT INTO %s VALUES ('1', 'Ann')").load();
        second.change("INSERT INTO %s VALUES ('2', 'Bob'), ('3', 'Cy')").load();

        second.change("DELETE FROM %s WHERE \"CC\" = '3'").load("FULL");

        assertThat(records("version=most_recent", "cc")).containsExactly("1", "2");
    }

    @Test
    void aReaderSeesAllOfAChangeRunOrNoneAndALoadThatMeetsItLosesNothing() throws SQLException {
        Feed feed = owners();
        feed.change("INSERT INTO %s VALUES ('1', 'Ann'), ('2', 'Ann')").load();
        changeRun().expect(201);
        feed.change("UPDATE %s SET owner = 'Bob'").load();

        CompletableFuture<Response> activation;
        // The history is written last, so the change run waits with all its work done.
        try (Connection blocker = dwh.begin("LOCK TABLE md.tidemark_change_runs")) {
            activation = CompletableFuture.supplyAsync(this::changeRun);
            awaitWaiting(1);
            feed.change("UPDATE %s SET owner = 'Cy' WHERE cc = '2'").run("DELTA");
            awaitWaiting(2);
            assertThat(records("", "owner")).containsExactly("Ann", "Ann");
            blocker.rollback();
        }
        activation.join().expect(201);
        feed.apply().expect(200);

        assertVersions("A/ Bob, A/D Bob, M/I Cy", "Bob, Bob", "Bob, Cy");
    }

    @Test
    void onlyNavigationAttributesAreIndexedAndFilter() {
        String attributes = ",\"attributes\":[\"owner\",\"budget\"]";
        define(attributes + ",\"navigation\":[\"BUDGET\"]").expect(201);
        assertThat(records("budget=5", "cc")).isEmpty();
        assertThat(pending()).isEmpty();
        Feed feed = feed("cc int PRIMARY KEY, owner text, budget numeric(6,2)");
        attach(feed, "ATTRIBUTES", "").expect(201);
        feed.change("INSERT INTO %s VALUES (1, 'O''Ann', 5), (2, 'Bob', 7), (3, 'Bob', 5)")
                .load();

        assertThat(records("budget=5&limit=1", "cc", "budget")).containsExactly("1 5.00", "3 5.00");
        assertThat(records("cc=2", "owner")).containsExactly("Bob");
        assertThat(api.get(path + "/records?owner=Bob").expect(400).detail()).contains("display attribute");
        assertThat(api.get(path + "/records?colour=red").expect(400).detail()).contains("'colour'");
        assertThat(indexes()).contains("(budget)").doesNotContain("(owner)");

        define(attributes + ",\"navigation\":[\"owner\"]").expect(200);
        assertThat(records("owner=O'Ann", "cc")).containsExactly("1");
        assertThat(indexes()).contains("(owner)").doesNotContain("(budget)");
    }

    @Test
    void anAttributeCanBeAddedButNotTakenAway() {
        define(",\"attributes\":[\"owner\"]").expect(201);
        Feed feed =
                feed("cc text PRIMARY KEY, owner text, city text").change("INSERT INTO %s VALUES ('1', 'Ann', 'Oslo')");
        attach(feed, "ATTRIBUTES", "").expect(201);
        feed.load();
        dwh.execute("CREATE VIEW md.report_" + name + " AS TABLE md." + name + "_active");

        define("").expect(409);
        define(",\"attributes\":[\"owner\",\"street\"]").expect(422);
        define(",\"attributes\":[\"city\",\"owner\"]").expect(200);
        assertThat(records("", "owner", "city")).containsExactly("Ann -");
        feed.load();
        changeRun().expect(201);

        assertThat(records("", "owner", "city")).containsExactly("Ann Oslo");
        api.delete(path).expect(409);
    }

    @Test
    void theSourcesRowsGoWithTheirOwner() {
        Feed feed = owners();
        String kept =
                "SELECT obj_description(oid) FROM pg_class WHERE relkind = 'r' AND obj_description(oid) LIKE '%characteristic "
                        + name + "'";
        assertThat(dwh.string(kept)).contains(feed.name + "/" + feed.name);

        api.delete(feed.path + "/target").expect(200);
        assertThat(dwh.strings(kept)).hasSize(1);
        api.delete(feed.path + "/target?purge=true").expect(200);
        assertThat(dwh.strings(kept)).isEmpty();

        attach(feed, "ATTRIBUTES", "").expect(201);
        api.delete(feed.path).expect(200);
        assertThat(dwh.strings(kept)).isEmpty();

        Feed other = feed("cc text PRIMARY KEY, owner text");
        attach(other, "ATTRIBUTES", "").expect(201);
        api.delete(other.path + "/target").expect(200);
        api.delete(path).expect(200);
        assertThat(dwh.strings(kept)).isEmpty();
    }

    @Test
    void columnsMayHaveOtherNamesAndAValueMayCountFromItsChange() {
        define(",\"timeDependentAttributes\":[\"manager\"]").expect(201);
        Feed feed = feed("kostl text PRIMARY KEY, verak text", TRIGGER, "{\"changeTimeField\":\"at\"}");
        String mapped = ",\"dateFrom\":\"AT\",\"columns\":{\"CC\":\"KOSTL\",\"%s\":\"verak\"}";
        assertThat(attach(feed, "ATTRIBUTES", mapped.formatted("boss"))
                        .expect(422)
                        .detail())
                .contains("'boss'");
        assertThat(attach(feed, "ATTRIBUTES", mapped.formatted("manager"))
                        .expect(201)
                        .text("/columns/cc"))
                .isEqualTo("kostl");
        feed.load();

        feed.change("INSERT INTO %s VALUES ('1', 'Ann')").load();

        assertThat(records("", "cc", "manager", "dateto")).containsExactly("1 Ann 9999-12-31");
        assertThat(records("keyDate=2020-01-01", "cc", "manager")).containsExactly("1 -");
    }

    @Test
    void anAttributeFollowsItsSourcesTypeAndTheActiveVersionKeepsItsValue() {
        define(",\"attributes\":[\"level\"]").expect(201);
        Feed feed = feed("cc text PRIMARY KEY, level boolean").change("INSERT INTO %s VALUES ('1', true)");
        attach(feed, "ATTRIBUTES", "").expect(201);
        feed.load();

        feed.change("ALTER TABLE %s ALTER level TYPE int USING 7").load();

        assertThat(records("", "level")).containsExactly("1");
        assertThat(records("version=MOST_RECENT", "level")).containsExactly("7");
    }

    @Test
    void refusesWhatDoesNotFit() {
        for (String more :
                List.of(",\"attributes\":[\"CC\"]", ",\"attributes\":[\"objvers\"]", ",\"navigation\":[\"owner\"]")) {
            define(more).expect(422);
        }
        api.put(
                        path + "x".repeat(52 - name.length()),
                        "{\"connection\":\"%s\",\"schema\":\"md\",\"key\":[\"cc\"]}",
                        warehouse)
                .expect(422);
        Feed twoPartKey = feed("cc text, valid_from date, valid_to date, owner text, PRIMARY KEY (cc, valid_from)");
        assertThat(attach(twoPartKey, "ATTRIBUTES", "").expect(422).detail()).contains("no characteristic");
        changeRun().expect(422);

        define(",\"attributes\":[\"owner\"]").expect(201);
        assertThat(attach(twoPartKey, "ATTRIBUTES", "").expect(422).detail()).contains("exactly [cc]");
        assertThat(attach(twoPartKey, "ATTRIBUTES", DATED).expect(422).detail()).contains("no time-dependent");
        assertThat(attach(feed("cc text PRIMARY KEY"), "ATTRIBUTES", "")
                        .expect(422)
                        .detail())
                .contains("no column 'owner'");
        api.post("/change-runs", "{\"characteristics\":[]}").expect(400);
        api.get(path + "/records?keyDate=soon").expect(400);
    }

    private void load(Feed feed, String owner) {
        feed.change("INSERT INTO %s VALUES ('1', '" + owner
                        + "') ON CONFLICT (cc) DO UPDATE SET owner = excluded.owner")
                .load();
    }

    private void assertVersions(String rows, String active, String mostRecent) {
        assertThat(joined("SELECT objvers || '/' || changed, owner FROM md.p_" + name + " ORDER BY cc, objvers"))
                .isEqualTo(rows);
        assertThat(joined("SELECT owner FROM md." + name + "_active ORDER BY cc"))
                .isEqualTo(active);
        assertThat(joined("SELECT owner FROM md." + name + "_most_recent ORDER BY cc"))
                .isEqualTo(mostRecent);
        assertThat(String.join(", ", records("", "owner"))).isEqualTo(active);
        assertThat(String.join(", ", records("version=MOST_RECENT", "owner"))).isEqualTo(mostRecent);
    }

    private String joined(String query) {
        return String.join(", ", lines(dwh, query));
    }

    private String indexes() {
        return joined("SELECT indexdef FROM pg_indexes WHERE tablename = 'p_" + name + "'");
    }

    private void awaitWaiting(int sessions) {
        String waiting =
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        await().until(() -> dwh.number(waiting) == sessions);
    }
}
