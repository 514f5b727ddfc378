package dev.tidemark.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.replication.plan.TablePlanner;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.support.TestDatabase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The resource: its fields, its calls, and tables that come and go. */
class ReplicationIT extends ReplicationTestBase {
    private static final String TWO_TABLES = """
        CREATE TABLE $s.a (id int PRIMARY KEY, v text); INSERT INTO $s.a VALUES (1, 'a'), (2, 'b');
        CREATE TABLE $s.b (id int PRIMARY KEY, v text); INSERT INTO $s.b VALUES (1, 'x');""";

    @Test
    void mirrorsEveryKindOfTableAndLeavesNothingBehind() {
        sql(TWO_TABLES + """
        CREATE TABLE $s.bag (v text); INSERT INTO $s.bag VALUES ('x'), ('x'), ('y');
        CREATE TABLE $s.coded (code text NOT NULL UNIQUE, _op int); INSERT INTO $s.coded VALUES ('k', 1);
        CREATE TABLE $s.parted (id int PRIMARY KEY) PARTITION BY RANGE (id);
        CREATE TABLE $s.low PARTITION OF $s.parted FOR VALUES FROM (0) TO (10); INSERT INTO $s.parted VALUES (1);
        CREATE VIEW $s.seen AS SELECT * FROM $s.a""");
        mirror(",'method':'trigger'").expect(201);
        assertThat(run().path("rows").asLong()).isEqualTo(8);
        assertThat(tables("method"))
                .isEqualTo(Map.of(
                        "a", "TRIGGER", "b", "TRIGGER", "bag", "COMPARE", "coded", "TRIGGER", "parted", "TRIGGER"));
        assertThat(tables("status").values()).containsOnly("ACTIVE");
        assertThat(tables("rows")).containsEntry("bag", "3");
        assertThat(run().path("tables")).isEmpty();

        sql("""
        DELETE FROM $s.a WHERE id = 1; INSERT INTO $s.bag VALUES ('x'); UPDATE $s.coded SET _op = 2;
        CREATE TABLE $s.high (id int PRIMARY KEY); INSERT INTO $s.high VALUES (11);
        ALTER TABLE $s.parted ATTACH PARTITION $s.high FOR VALUES FROM (10) TO (20)""");
        assertThat(tables(run(), "replace"))
                .isEqualTo(Map.of("a", "false", "bag", "true", "coded", "false", "parted", "false"));
        assertMirrored("a", "b", "bag", "coded", "parted");

        assertThat(api.delete(path).expect(200).json().has("pending")).isFalse();
        api.get(path).expect(404);
        assertThat(db.strings("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'tidemark%'"))
                .isEmpty();
        assertThat(STATE.strings("SELECT name FROM entity WHERE definition_json LIKE ?", "%" + name + "%"))
                .isEmpty();
        assertMirrored("a");
    }

    @Test
    void aQuietRoundStartsNoRunOfAnyTableAndMissesNoChangeOfTheCatalogue() {
        sql(
                TWO_TABLES
                        + "CREATE TYPE $s.mood AS ENUM ('up'); CREATE TABLE $s.c (id int PRIMARY KEY, m $s.mood); INSERT INTO $s.c VALUES (1, 'up')");
        mirror(",'method':'TRIGGER'").expect(201);
        run();
        String count = "SELECT sum(last_number) FROM run_counter WHERE subscriber = ?";
        long runs = STATE.number(count, name);
        run();
        assertThat(STATE.number(count, name)).isEqualTo(runs);

        sql("""
        ALTER TABLE $s.a ADD n int DEFAULT 7; ALTER TYPE $s.mood RENAME VALUE 'up' TO 'down';
        ALTER TABLE $s.b DISABLE TRIGGER ALL; DELETE FROM $s.b; ALTER TABLE $s.b ENABLE TRIGGER ALL""");
        run();
        assertMirrored("a", "b", "c");
    }

    @Test
    void aReaderGetsAllTablesInOneRunAndConfirmsThemTogether() {
        sql(TWO_TABLES);
        put("").expect(201);
        JsonNode first = api.header("Idempotency-Key", "k")
                .post(path + "/runs")
                .expect(201)
                .json();
        assertThat(tables(first, "rows")).isEqualTo(Map.of("a", "2", "b", "1"));
        assertThat(tables(first, "replace").values()).containsOnly("true");
        assertThat(api.get(tables(first, "href").get("a")).rows())
                .extracting(row -> row.path("v").asString())
                .containsExactly("a", "b");
        sql("DELETE FROM $s.b");
        assertThat(api.header("Idempotency-Key", "k")
                        .post(path + "/runs")
                        .expect(201)
                        .text("/number"))
                .isEqualTo("1");
        assertThat(tables(run(), "deletes")).isEqualTo(Map.of("b", "1"));

        api.post(path + "/runs/2/ack").expect(409, "EARLIER_RUN_UNCONFIRMED");
        api.post(path + "/runs/1/ack").expect(200);
        assertThat(api.get(path).text("/oldestUnconfirmedRun")).isEqualTo("2");
        api.post(path + "/runs/2/ack").expect(200);
        assertThat(STATE.number("SELECT count(*) FROM run WHERE subscriber = ? AND confirmed_at IS NULL", name))
                .isZero();
        api.post(path + "/verify").expect(409, "CONFLICT");
        api.post(path + "/pause").expect(200);
        api.post(path + "/runs").expect(409, "SUBSCRIPTION_PAUSED");
        api.post(path + "/resume").expect(200);
        api.post(path + "/reinit", body("{'tables':['A']}")).expect(200);
        assertThat(tables(run(), "replace")).isEqualTo(Map.of("a", "true"));
    }

    @Test
    void theRoutesForSingleTablesDoNotReachItsTables() {
        sql(TWO_TABLES);
        put(",'method':'COMPARE'").expect(201);
        SubscriptionId id = TablePlanner.subscriptionOf(name, name + ".a");
        api.post(id.path() + "/delta").expect(409, "CONFLICT");
        api.delete(id.path()).expect(409, "CONFLICT");
        api.get("/entities/" + id.entity() + "/export").expect(409, "CONFLICT");
        assertThat(api.items("/entities").toString() + api.items("/subscriptions"))
                .doesNotContain(id.entity());
    }

    @Test
    void metricsCountItsTablesTogether() {
        sql(TWO_TABLES);
        put(",'method':'COMPARE'").expect(201);
        run();
        assertThat(api.root().get("/actuator/prometheus").lines())
                .filteredOn(line -> line.contains('"' + name))
                .contains(
                        named("tidemark_replication_tables{replication=\"$s\",status=\"ACTIVE\"} 2.0"),
                        named("tidemark_replication_unconfirmed_runs{replication=\"$s\"} 1.0"),
                        named("tidemark_rows_total{entity=\"replication\",subscriber=\"$s\"} 3.0"))
                .noneMatch(line -> line.contains(name + ".a"));
    }

    @Test
    void tablesComeAndGo() {
        sql(TWO_TABLES);
        mirror(",'exclude':['b'],'schedule':{'every':'1h'}").expect(201);
        await().until(() -> api.get(path).json().hasNonNull("asOf"));
        assertMirrored("a");
        mirror("").expect(200);
        assertThat(tables(run(), "replace")).isEqualTo(Map.of("b", "true"));

        sql("CREATE TABLE $s.c (id int PRIMARY KEY); INSERT INTO $s.c VALUES (1); DROP TABLE $s.a");
        run();
        assertThat(tables("status")).isEqualTo(Map.of("a", "DROPPED", "b", "ACTIVE", "c", "ACTIVE"));
        assertThat(rows(dwh, "a")).hasSize(2);
        sql("CREATE TABLE $s.a (id int PRIMARY KEY, v text); INSERT INTO $s.a VALUES (9, 'z')");
        run();
        assertMirrored("a", "b", "c");
    }

    @Test
    void whatIsHeldWaitsToBeAdmitted() {
        sql(TWO_TABLES);
        mirror(",'newTables':'HOLD','newColumns':'HOLD'").expect(201);
        run();
        sql(
                "CREATE TABLE $s.c (id int PRIMARY KEY); INSERT INTO $s.c VALUES (1); ALTER TABLE $s.a ADD n int DEFAULT 7; UPDATE $s.a SET v = 'c'");
        run();
        assertThat(tables("status")).containsEntry("c", "HELD");
        assertThat(tables("heldColumns")).containsEntry("a", "[\"n\"]");
        assertThat(rows(dwh, "a")).containsExactly("(1,c)", "(2,c)");

        api.post(path + "/admit", body("{'columns':['a.v']}")).expect(422);
        api.post(path + "/admit", body("{'tables':['c'],'columns':['a.n']}")).expect(200);
        run();
        assertMirrored("a", "c");
    }

    @Test
    void aTableThatCannotBeReadHoldsUpNoOther() {
        sql(TWO_TABLES);
        TestDatabase role = db.newRole();
        sql("GRANT USAGE ON SCHEMA $s TO " + role.user() + "; GRANT SELECT ON $s.a, $s.b TO " + role.user());
        String definition = body("{'connection':'" + connection(role) + "','target':{'connection':'$dwh'}%s}");
        JsonNode plan = api.put(path + "?dryRun=true", definition, ",\"method\":\"TRIGGER\"")
                .expect(200)
                .json();
        assertThat(plan.path("missingPrivileges").toString()).contains(name + ".a", name + ".b");
        api.get(path).expect(404);
        api.put(path, definition, "").expect(201);
        run();
        assertThat(tables("method").values()).containsOnly("COMPARE");
        assertThat(tables("methodReason").get("a")).contains("Not TRIGGER", role.user());

        sql("REVOKE SELECT ON $s.a FROM " + role.user() + "; DELETE FROM $s.a; DELETE FROM $s.b");
        assertThat(run().path("leftOut").toString()).contains(name + ".a");
        assertThat(status()).isEqualTo("DEGRADED");
        assertThat(tables("status")).isEqualTo(Map.of("a", "FAILED", "b", "ACTIVE"));
        assertMirrored("b");
        sql("GRANT SELECT ON $s.a TO " + role.user());
        run();
        assertThat(status()).isEqualTo("ACTIVE");
        assertMirrored("a");
    }

    @Test
    void aTableThatStopsAtAGapNamesTheReplicationsRemedy() {
        sql(TWO_TABLES);
        mirror(",'method':'TRIGGER','onGap':'STOP'").expect(201);
        run();
        sql("ALTER TABLE $s.a DISABLE TRIGGER ALL; DELETE FROM $s.a; DELETE FROM $s.b");
        run();
        assertThat(tables("status")).isEqualTo(Map.of("a", "NEEDS_REINIT", "b", "ACTIVE"));
        assertThat(tables("error/detail").get("a")).contains(path + "/reinit");
        api.post(path + "/reinit", body("{'tables':['a']}")).expect(200);
        run();
        assertMirrored("a", "b");
    }

    @Test
    @Tag("slow")
    void oneScriptLetsTheDbaInstallAllTriggers() {
        sql(TWO_TABLES);
        String manual = connection(db.settings().installing(ConnectionSettings.Install.MANUAL));
        api.put(
                        path,
                        body("{'connection':'%s','tables':['$s.*'],'method':'TRIGGER','target':{'connection':'$dwh'}}"),
                        manual)
                .expect(201);
        assertThat(run().path("leftOut")).hasSize(2);
        assertThat(tables("error/detail").get("a")).contains(path + "/capture-script");
        assertThat(api.get(path + "/authorization").expect(200).body()).contains(name + ".a", name + ".b");

        db.execute(api.get(path + "/capture-script").expect(200).body());
        run();
        assertMirrored("a", "b");
        String removal =
                api.get(path + "/capture-script?action=REMOVE").expect(200).body();
        api.delete(path).expect(200);
        db.execute(removal);
        assertThat(db.strings("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'tidemark%'"))
                .isEmpty();
    }

    @Test
    void masksCoverLaterColumnsAndFollowRenames() {
        sql(
                "CREATE TABLE $s.email_log (id int PRIMARY KEY, email text, v text); INSERT INTO $s.email_log VALUES (1, 'secret', 'open')");
        mirror(",'mask':{'*.emial*':'HASH'}").expect(422, "INVALID_DEFINITION");
        mirror(",'mask':{'*.id':'HASH'}").expect(422, "INVALID_DEFINITION");
        mirror("").expect(201);
        run();
        mirror(",'mask':{'*.email*':'HASH'}").expect(200);
        for (String change : List.of(
                "SELECT",
                "ALTER TABLE $s.email_log ADD \"Email2\" text DEFAULT 'secret'",
                "ALTER TABLE $s.email_log RENAME email TO contact",
                "ALTER TABLE $s.email_log ADD n int DEFAULT 1")) {
            sql(change);
            run();
            assertThat(status()).as(change).isEqualTo("ACTIVE");
            assertThat(rows(dwh, "email_log").toString())
                    .as(change)
                    .contains("open")
                    .doesNotContain("secret");
        }
        assertThat(dwh.number(named("SELECT length(contact) + length(\"Email2\") FROM $s.email_log")))
                .isEqualTo(128);

        sql(
                "ALTER TABLE $s.email_log ADD moved text; UPDATE $s.email_log SET moved = contact; ALTER TABLE $s.email_log DROP contact");
        run();
        assertThat(tables("error/detail").get("email_log")).contains("[moved]");
        assertThat(rows(dwh, "email_log").toString()).doesNotContain("secret");
        api.post(path + "/admit", body("{'tables':['email_log']}")).expect(200);
        run();
        assertThat(dwh.string(named("SELECT moved FROM $s.email_log"))).isEqualTo("secret");
    }

    @Test
    void overridesAndSnakeCaseShapeTheTarget() {
        sql(
                TWO_TABLES
                        + "CREATE TABLE $s.\"InvoiceLine\" (\"InvoiceId\" int, \"HTTPCode\" int); INSERT INTO $s.\"InvoiceLine\" VALUES (1, 2)");
        String snake = ",'target':{'connection':'$dwh','names':'SNAKE_CASE'},'overrides':";
        assertThat(put(snake + "{'a':{'targetTable':'B'}}").expect(422).detail())
                .contains("would both be");
        put(snake + "{'z':{}}").expect(422);
        put(snake + "{'a':{'columns':['v','nope']}}").expect(422);
        put(snake
                        + "{'invoiceline':{'key':['invoiceid']},'a':{'columns':['id'],'targetTable':'z','filters':[{'field':'v','op':'EQ','value':'b'}]}}")
                .expect(201);
        run();
        assertThat(rows(dwh, "z")).containsExactly("(2)");
        sql("UPDATE $s.\"InvoiceLine\" SET \"HTTPCode\" = 3");
        run();
        assertThat(dwh.number(named("SELECT invoice_id + http_code FROM $s.invoice_line")))
                .isEqualTo(4);
        assertThat(api.post(path + "/verify").expect(200).text("/equal")).isEqualTo("true");
    }

    @Test
    void verifyCountsWhatDiffersAndRepairsIt() {
        sql(TWO_TABLES + "CREATE TABLE $s.bag (v text); INSERT INTO $s.bag VALUES ('x'), ('x')");
        mirror("").expect(201);
        run();
        dwh.execute(
                named(
                        "DELETE FROM $s.a WHERE id = 1; UPDATE $s.a SET v = 'no'; INSERT INTO $s.a VALUES (7), (8); INSERT INTO $s.bag VALUES ('x')"));
        JsonNode found = api.post(path + "/verify").expect(200).json();
        assertThat(found.path("equal").asBoolean()).isFalse();
        assertThat(tables(found, "missing")).isEqualTo(Map.of("a", "1", "b", "0", "bag", "0"));
        assertThat(tables(found, "extra")).isEqualTo(Map.of("a", "2", "b", "0", "bag", "1"));
        assertThat(tables(found, "different")).isEqualTo(Map.of("a", "1", "b", "0", "bag", "0"));
        assertThat(rows(dwh, "bag")).hasSize(3);

        assertThat(api.post(path + "/verify?repair=true").expect(200).text("/repaired"))
                .isEqualTo("true");
        assertMirrored("a", "b", "bag");
    }

    @Test
    void aTargetThatRefusesOneTableTakesNoneAndALostTableComesBack() {
        sql(TWO_TABLES);
        mirror(",'retention':'0s'").expect(201);
        run();
        dwh.execute(named("ALTER TABLE $s.b ADD CHECK (v <> 'bad')"));
        sql("UPDATE $s.a SET v = 'new'; UPDATE $s.b SET v = 'bad'");
        assertThat(api.post(path + "/runs").expect(422, "TARGET_ERROR").detail())
                .contains(name + ".b");
        assertThat(status()).isEqualTo("FAILED");
        assertThat(rows(dwh, "a")).containsExactly("(1,a)", "(2,b)");

        dwh.execute(named("DROP TABLE $s.b"));
        run();
        assertMirrored("a", "b");
        assertThat(status()).isEqualTo("ACTIVE");
    }

    @Test
    void aTargetInTheSourcesOwnDatabaseIsNotCopiedAgain() {
        TestDatabase both = newDatabase();
        both.execute("CREATE TABLE a (id int PRIMARY KEY)");
        api.put(
                        path,
                        body("{'connection':'%s','target':{'connection':'%s','schema':'copy'}}")
                                .replace("%s", connection(both.settings().asTarget())))
                .expect(201);
        run();
        run();
        assertThat(tables("status")).isEqualTo(Map.of("a", "ACTIVE"));
        assertThat(status()).isEqualTo("ACTIVE");
    }
}
