package dev.tidemark.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.source.ConnectionSettings;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** No change of the source leaks masked values, destroys rows in the target, or passes for health. */
@Tag("slow")
class ReplicationSafetyIT extends ReplicationTestBase {
    private static final String COMPARE = ",'method':'COMPARE'";
    private static final String CUSTOMERS = """
        CREATE TABLE $s.customers (id int PRIMARY KEY, email text, v text);
        INSERT INTO $s.customers VALUES (1, 'secret', 'open');""";

    @Test
    void aMaskedTableThatIsRenamedIsHeld() {
        sql(CUSTOMERS);
        mirror(COMPARE + ",'mask':{'customers.email':'HASH'}").expect(201);
        run();
        sql("ALTER TABLE $s.customers RENAME TO clients; ALTER TABLE $s.clients RENAME email TO mail");
        run();
        run();
        assertThat(tables("status")).isEqualTo(Map.of("customers", "DROPPED", "clients", "HELD"));
        assertThat(tables("error/detail").get("clients")).contains(name + ".customers", path + "/admit");
        assertThat(dwh.string(named("SELECT to_regclass('$s.clients') IS NULL")))
                .isEqualTo("t");

        mirror(COMPARE + ",'mask':{'clients.mail':'HASH'}").expect(200);
        admit("clients");
        assertThat(rows(dwh, "clients").toString()).contains("open").doesNotContain("secret");
        assertThat(status()).isEqualTo("ACTIVE");
    }

    @Test
    void aDetachedPartitionAndARenamedExcludedTableAreHeldButNotAnUnrelatedOne() {
        sql("""
        CREATE TABLE $s.people (id int PRIMARY KEY, email text, v text) PARTITION BY RANGE (id);
        CREATE TABLE $s.low PARTITION OF $s.people FOR VALUES FROM (0) TO (10);
        CREATE TABLE $s.salaries (amount int)""");
        mirror(COMPARE + ",'exclude':['salaries'],'overrides':{'people':{'columns':['id','v']}}")
                .expect(201);
        sql("ALTER TABLE $s.people DETACH PARTITION $s.low; CREATE TABLE $s.shops (code int PRIMARY KEY, email text)");
        run();
        assertThat(tables("status")).isEqualTo(Map.of("people", "ACTIVE", "low", "HELD", "shops", "ACTIVE"));
        assertThat(status()).isEqualTo("DEGRADED");

        sql("ALTER TABLE $s.salaries RENAME TO pay");
        run();
        assertThat(tables("status")).containsEntry("pay", "HELD");
    }

    @Test
    void aMaskedTableThatTakesAListedNameIsHeld() {
        sql(CUSTOMERS
                + "CREATE TABLE $s.shops (LIKE $s.customers INCLUDING ALL); INSERT INTO $s.shops VALUES (2, 'a', 'b')");
        mirror(COMPARE + ",'mask':{'customers.email':'HASH'}").expect(201);
        run();
        sql(
                "ALTER TABLE $s.shops RENAME TO t; ALTER TABLE $s.customers RENAME TO shops; ALTER TABLE $s.t RENAME TO customers");
        run();
        run();
        assertThat(rows(dwh, "shops")).containsExactly("(2,a,b)");
        assertThat(tables("status")).containsEntry("shops", "HELD");
        assertThat(tables("error/detail").get("shops")).contains(name + ".customers", path + "/admit");

        admit("shops");
        assertMirrored("shops");
    }

    @Test
    void aRenameDuringARunDeliversNoRow() throws SQLException {
        sql(CUSTOMERS + "CREATE TABLE $s.shops (LIKE $s.customers INCLUDING ALL)");
        mirror(COMPARE + ",'exclude':['cust*']").expect(201);
        run();
        try (Connection renamer = db.connect();
                Statement statement = renamer.createStatement()) {
            renamer.setAutoCommit(false);
            statement.execute(named("DROP TABLE $s.shops; ALTER TABLE $s.customers RENAME TO shops"));
            CompletableFuture<JsonNode> running = CompletableFuture.supplyAsync(this::run);
            await().until(() -> !db.strings(named("""
            SELECT pid FROM pg_locks WHERE NOT granted AND relation = '$s.shops'::regclass""")).isEmpty());
            renamer.commit();
            running.join();
        }
        assertThat(rows(dwh, "shops")).isEmpty();
        assertThat(tables("status")).isEqualTo(Map.of("shops", "HELD"));
    }

    @Test
    void whatLeavesAnExclusionIsHeldButNotALookAlike() {
        sql(CUSTOMERS + """
        CREATE TABLE $s.hr_pay (amount int);
        CREATE TABLE $s.hr_staff (id int, born date) PARTITION BY RANGE (id);
        CREATE TABLE $s.low PARTITION OF $s.hr_staff FOR VALUES FROM (0) TO (10)""");
        mirror(COMPARE + ",'exclude':['hr_*']").expect(201);
        sql("""
        ALTER TABLE $s.hr_pay RENAME TO pay; ALTER TABLE $s.pay RENAME amount TO total; CREATE TABLE $s.fees (amount int);
        ALTER TABLE $s.hr_staff DETACH PARTITION $s.low; ALTER TABLE $s.low RENAME born TO day;
        CREATE TABLE $s.brief PARTITION OF $s.hr_staff FOR VALUES FROM (10) TO (20);
        ALTER TABLE $s.hr_staff DETACH PARTITION $s.brief""");
        run();
        assertThat(tables("status"))
                .isEqualTo(
                        Map.of("customers", "ACTIVE", "fees", "ACTIVE", "pay", "HELD", "low", "HELD", "brief", "HELD"));
        assertThat(tables("error/detail").get("low")).contains(name + ".hr_staff");

        admit("pay");
        assertThat(tables("status")).containsEntry("pay", "ACTIVE").containsEntry("low", "HELD");
    }

    @Test
    void onlyAPersonTakesOverAnotherWritersTable() {
        sql(CUSTOMERS);
        dwh.execute(named("CREATE SCHEMA $s;" + CUSTOMERS
                + "CREATE TABLE $s.budget (id int PRIMARY KEY); INSERT INTO $s.budget VALUES (7)"));
        String definition =
                body("{'connection':'" + connection + "','tables':['$s.*'],'target':{'connection':'$dwh'}}");
        JsonNode plan = api.put(path + "?dryRun=true", definition).expect(200).json();
        mirror(COMPARE).expect(201);

        sql("CREATE TABLE $s.budget (id int PRIMARY KEY); INSERT INTO $s.budget VALUES (1)");
        run();
        run();
        assertThat(rows(dwh, "budget")).containsExactly("(7)");
        assertThat(tables("status")).isEqualTo(Map.of("customers", "ACTIVE", "budget", "HELD"));
        assertThat(tables("error/detail").get("budget")).contains("another writer");
        assertThat(tables("warnings").get("customers")).contains("another writer");
        assertThat(tables(plan, "warnings").get("customers")).contains("another writer");

        admit("budget");
        assertMirrored("budget");
    }

    @Test
    void aLakeTellsItsOwnTablesFromAnotherWriters(@TempDir Path folder) {
        sql(CUSTOMERS);
        String definition =
                body("{'connection':'%s','tables':['$s.*'],'method':'COMPARE','target':{'kind':'ICEBERG','connection':'%s'}}")
                        .formatted(connection, connection(ConnectionSettings.lake("file://" + folder)));
        api.put(path, definition).expect(201);
        run();
        assertThat(tables("warnings")).containsEntry("customers", "[]");
        api.delete(path).expect(200);

        assertThat(api.put(path + "?dryRun=true", definition).expect(200).body())
                .doesNotContain("another writer");
        assertThat(api.put(path + "x?dryRun=true", definition).expect(200).body())
                .contains("another writer");
    }

    @Test
    void aColumnThatLeavesTheSourceKeepsItsValuesUntilAMaskCoversIt() {
        sql(CUSTOMERS + "CREATE TABLE $s.other (id int PRIMARY KEY, email text)");
        String hold = COMPARE + ",'newColumns':'HOLD'";
        mirror(hold).expect(201);
        run();
        sql("ALTER TABLE $s.customers DROP email; ALTER TABLE $s.customers RENAME v TO w");
        run();
        assertThat(rows(dwh, "customers")).containsExactly("(1,secret,open)");

        mirror(hold + ",'mask':{'email':'HASH'}").expect(200);
        run();
        assertThat(rows(dwh, "customers")).containsExactly("(1,,open)");
    }

    @Test
    void withoutAnyTableItIsNeitherActiveNorEqual() {
        sql(CUSTOMERS);
        mirror(COMPARE).expect(201);
        run();
        String asOf = api.get(path).text("/asOf");
        sql("DROP TABLE $s.customers");
        assertThat(api.post(path + "/verify").expect(200).text("/equal")).isEqualTo("false");
        assertThat(status()).isEqualTo("DEGRADED");
        assertThat(api.get(path).text("/asOf")).isEqualTo(asOf);
    }

    @Test
    void onlyARunThatSucceedsEndsAFailure() {
        sql(CUSTOMERS);
        mirror(COMPARE).expect(201);
        dwh.execute(named("ALTER TABLE $s.customers ADD CONSTRAINT never CHECK (id < 0)"));
        api.post(path + "/runs").expect(422, "TARGET_ERROR");

        api.post(path + "/reinit").expect(200);
        assertThat(status()).isEqualTo("FAILED");
        sql("CREATE TABLE $s.later (id int PRIMARY KEY)");
        assertThat(tables(mirror(COMPARE + ",'retention':'1h'").expect(200).json(), "method"))
                .containsEntry("later", "COMPARE");
        assertThat(status()).isEqualTo("FAILED");

        dwh.execute(named("ALTER TABLE $s.customers DROP CONSTRAINT never"));
        run();
        assertThat(status()).isEqualTo("ACTIVE");
    }

    @Test
    void aUsersTableMayBeginWithTidemarksName() {
        sql(CUSTOMERS + "CREATE TABLE $s.tidemark_notes (id int); CREATE TABLE $s.tidemark_applied (id int)");
        put(COMPARE).expect(201);
        assertThat(tables("status")).containsOnlyKeys("customers", "tidemark_notes");
    }

    private void admit(String table) {
        api.post(path + "/admit", body("{'tables':['" + table + "']}")).expect(200);
        run();
    }
}
