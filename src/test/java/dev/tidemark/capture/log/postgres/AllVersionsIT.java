package dev.tidemark.capture.log.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.trigger.HealingAssertions;
import dev.tidemark.contract.CaptureContract;
import dev.tidemark.input.Json;
import dev.tidemark.rows.Compression;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.Horizon;
import dev.tidemark.store.journal.JournalHolds;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;

/** A subscription with versions ALL. */
class AllVersionsIT extends LogTestBase {
    @Autowired
    private JournalHolds holds;

    @Autowired
    private Chunks chunks;

    @Test
    void givesEveryChangeInCommitOrderWithTheRowBefore() throws SQLException {
        Replica replica = follow(TABLE, ON_TABLE, ALL);
        try (Connection late = db.begin(here("UPDATE $.t SET v = 'late' WHERE id = 3"))) {
            sql("UPDATE $.t SET v = 'x' WHERE id = 1; INSERT INTO $.t VALUES (4, NULL)");
            sql("UPDATE $.t SET v = 'a' WHERE id = 1");
            late.commit();
        }
        sql("DELETE FROM $.t WHERE id = 2");

        List<JsonNode> rows = next(replica);

        assertThat(steps(rows)).containsExactly("U1 a>x", "U4 ->null", "U1 x>a", "U3 c>late", "D2 b>-");
        assertThat(values(rows, "_position")).isSorted().doesNotHaveDuplicates();
        assertThat(values(rows, "_committed_at").stream().map(Instant::parse).toList())
                .isSorted();
        assertThat(Set.copyOf(values(rows, "_tx"))).hasSize(4);
        assertThat(rows.get(3).get("_tx").asString())
                .isEqualTo(db.string(here("SELECT xmin::text FROM $.t WHERE id = 3")));
        assertThat(api.post(replica.path() + "/runs", "{\"type\":\"REPEAT\"}")
                        .expect(201)
                        .text("/rows"))
                .isEqualTo("5");
        assertThat(api.header("Accept", "text/csv")
                        .post(replica.path() + "/delta?ack=auto")
                        .lines())
                .startsWith("_op,id,v,_tx,_position,_committed_at,_before")
                .anyMatch(line -> line.startsWith("D,2,,") && line.endsWith(",\"{\"\"id\"\":2,\"\"v\"\":\"\"b\"\"}\""));
        assertThat(next(replica)).isEmpty();
    }

    @Test
    void versionsBeforeATruncateOrANewColumnComeBeforeTheSnapshot() {
        Replica replica = follow(TABLE, ON_TABLE, ALL);
        for (String ddl : List.of("TRUNCATE $.t", "ALTER TABLE $.t ADD n int DEFAULT 7")) {
            sql("INSERT INTO $.t VALUES (8, 'brief'); DELETE FROM $.t WHERE id = 8");
            sql(ddl);

            Response versions = api.post(replica.path() + "/delta?ack=auto");

            assertThat(steps(versions.rows())).containsExactly("U8 ->brief", "D8 brief>-");
            assertThat(versions.header("Tidemark-More")).isEqualTo("true");
            HealingAssertions.assertLoadsAgain(api, replica, "was truncated|'n' is new");
            assertThat(next(replica)).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE $.t DROP v",
                "ALTER TABLE $.t RENAME v TO w",
                "ALTER TABLE $.t ALTER v TYPE int, ALTER id TYPE bigint",
                "ALTER TABLE $.t ALTER v TYPE numeric(9,0)",
                "ALTER TABLE $.t ALTER v TYPE numeric(9,2)"
            })
    void versionsBeforeAColumnChangesComeAsTheyWereAndThenTheSnapshot(String ddl) {
        Replica replica = follow("CREATE TABLE $.t (id int PRIMARY KEY, v numeric(4,2))", ON_TABLE, """
            {"versions":"ALL","filters":[{"field":"id","op":"LT","value":5}]}""");
        sql("INSERT INTO $.t VALUES (1, 1.25), (9, 0); UPDATE $.t SET v = 2.75");
        sql(ddl + "; INSERT INTO $.t VALUES (2); DELETE FROM $.t WHERE id = 9");

        Response versions = api.post(replica.path() + "/delta?ack=auto");

        assertThat(steps(versions.rows())).containsExactly("U1 ->1.25", "U1 1.25>2.75");
        assertThat(versions.header("Tidemark-More")).isEqualTo("true");
        HealingAssertions.assertLoadsAgain(api, replica, "column '(v|id)'");
        assertThat(replica.size()).isEqualTo(2);
        sql("DELETE FROM $.t WHERE id = 2");
        assertThat(CaptureContract.changes(next(replica))).containsExactly("D2");
    }

    @Test
    void aRetypedColumnIsStillFilteredByItsCollation() {
        Assumptions.assumeTrue(
                db.number("SELECT count(*) FROM pg_collation WHERE collprovider = 'i'") > 0, "needs ICU");
        Replica replica = follow("""
            CREATE COLLATION $.caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
            CREATE TABLE $.t (id int PRIMARY KEY, v varchar(9) COLLATE $.caseless)""", ON_TABLE, """
            {"versions":"ALL","filters":[{"field":"v","op":"EQ","value":"eu"}]}""");
        sql("INSERT INTO $.t VALUES (1, 'EU'), (2, 'US')");
        sql("ALTER TABLE $.t ALTER v TYPE text COLLATE $.caseless");

        Response versions = api.post(replica.path() + "/delta?ack=auto");

        assertThat(steps(versions.rows())).containsExactly("U1 ->EU");
        assertThat(versions.header("Tidemark-More")).isEqualTo("true");
    }

    @Test
    void versionsThatTheirTypeNoLongerTakesBringASnapshot() {
        Replica replica =
                follow("CREATE TYPE $.pair AS (a int); CREATE TABLE $.t (id int PRIMARY KEY, v $.pair)", ON_TABLE, ALL);
        sql("INSERT INTO $.t VALUES (1, ROW(1))");
        sql("ALTER TYPE $.pair ADD ATTRIBUTE b int");

        HealingAssertions.assertLoadsAgain(api, replica, "can no longer make rows");
    }

    @Test
    void aPartitionThatCameAndWentIsAGapButNotForOtherTables() {
        Replica replica = follow("CREATE TABLE $.t (id int PRIMARY KEY, v text) PARTITION BY LIST (id)", ON_TABLE, ALL);
        sql("CREATE TABLE $.u (id int) PARTITION BY LIST (id); CREATE TABLE $.other PARTITION OF $.u DEFAULT");
        sql("DROP TABLE $.u; SELECT pg_logical_emit_message(false, 'other', 'message')");
        assertThat(api.post(replica.path() + "/delta?ack=auto").header("Tidemark-Replace"))
                .isNotEqualTo("true");

        for (String ddl : List.of(
                "CREATE TABLE $.brief PARTITION OF $.t DEFAULT",
                "CREATE TABLE $.brief (LIKE $.t); ALTER TABLE $.t ATTACH PARTITION $.brief DEFAULT")) {
            sql(ddl + "; INSERT INTO $.t VALUES (1, 'brief')");
            sql("DROP TABLE $.brief");

            assertLoadsAgain(replica, "came and went");
        }
    }

    @Test
    void aNewPartitionThatWasWrittenAndEmptiedIsAGapAndAnUntouchedOneIsNot() {
        Replica replica = follow("CREATE TABLE $.t (id int PRIMARY KEY, v text) PARTITION BY LIST (id)", ON_TABLE, ALL);
        sql("CREATE TABLE $.one PARTITION OF $.t FOR VALUES IN (1)");
        assertThat(api.post(replica.path() + "/delta?ack=auto").header("Tidemark-Replace"))
                .isNotEqualTo("true");

        sql("CREATE TABLE $.two PARTITION OF $.t FOR VALUES IN (2); INSERT INTO $.t VALUES (2, 'brief')");
        sql("TRUNCATE $.two");
        assertLoadsAgain(replica, "before it was published");

        sql("CREATE TABLE $.three PARTITION OF $.t FOR VALUES IN (3); INSERT INTO $.t VALUES (3, 'brief')");
        sql("DELETE FROM $.three");
        await().until(() -> {
            sql("VACUUM $.three");
            return db.number("SELECT pg_relation_size(?::regclass)", here("$.three")) == 0;
        });
        assertLoadsAgain(replica, "before it was published");
    }

    @Test
    void aLargeValueThatAnUpdateLeftAloneIsWholeEvenUnderANewKey() {
        Replica all = follow("""
            CREATE TABLE $.t (id int PRIMARY KEY, n int, v text);
            INSERT INTO $.t SELECT 1, 0, string_agg(md5(n::text), '') FROM generate_series(1, 2000) n""", ON_TABLE, ALL);
        Replica latest = loaded("latest", "{}");
        String large = db.string(here("SELECT v FROM $.t"));

        sql("UPDATE $.t SET n = 1; UPDATE $.t SET id = 2");

        assertThat(steps(next(all)).stream().map(step -> step.replace(large, "large")))
                .containsExactly("U1 large>large", "D1 large>-", "U2 ->large");
        assertCopy(latest, "$.t");
    }

    @Test
    void aRowEntersAndLeavesTheFilters() {
        Replica replica = follow(TABLE, """
            "table":"$.t","delta":{"method":"LOG","deletedWhen":{"field":"v","op":"EQ","value":"b-gone"}}""", """
            {"versions":"ALL","filters":[{"field":"v","op":"LIKE","value":"b%"}]}""");

        sql(
                "UPDATE $.t SET v = 'z' WHERE id = 3; UPDATE $.t SET v = 'b1' WHERE id = 1; UPDATE $.t SET v = NULL WHERE id = 2;"
                        + "UPDATE $.t SET v = 'b-gone' WHERE id = 1; DELETE FROM $.t");

        assertThat(steps(next(replica))).containsExactly("U1 ->b1", "D2 b>-", "D1 b1>-");
    }

    @Test
    void everyValueIsSpeltAsInALoadAndHashesAsInALoad() throws IOException {
        List<String[]> samples = new ClassPathResource("dev/tidemark/source/postgres/values.txt")
                .getContentAsString(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.split(" \\| "))
                .filter(sample -> isAtLeast(15) || !sample[0].matches("numeric\\(\\d+,-\\d+\\)|numeric\\(\\d,[4-9]\\)"))
                .toList();
        StringJoiner columns = new StringJoiner(", ");
        StringJoiner values = new StringJoiner(", ");
        Map<String, String> masks = new TreeMap<>();
        for (int i = 0; i < samples.size(); i++) {
            columns.add("c" + i + " " + samples.get(i)[0]);
            values.add(samples.get(i)[1]);
            masks.put(
                    "c" + i,
                    samples.get(i)[2].startsWith("[") || samples.get(i)[0].matches(".*(]|tags)") ? "NULL" : "HASH");
        }
        Replica plain = follow("""
            CREATE TYPE mood AS ENUM ('sad', 'so so', 'NULL'); CREATE TYPE pair AS (a int, b text);
            CREATE DOMAIN price AS numeric(8,2); CREATE DOMAIN low_price AS price; CREATE DOMAIN feeling AS mood;
            CREATE DOMAIN tags AS text[]; CREATE DOMAIN ratio AS float8;
            ALTER DATABASE %1$s SET IntervalStyle = sql_standard; ALTER DATABASE %1$s SET bytea_output = escape;
            CREATE TABLE $.t (id int PRIMARY KEY, %2$s)""".formatted(db.name(), columns), ON_TABLE, ALL);
        put(name + "m", logged, ON_TABLE + ",\"mask\":" + Json.write(masks)).expect(201);
        Replica masked = new Replica(api, name + "m", "reader", "id");
        api.put(masked.path(), ALL).expect(201);
        masked.sync();

        sql("INSERT INTO $.t VALUES (1, " + values + "); INSERT INTO $.t VALUES (2)");

        for (Replica replica : List.of(plain, masked)) {
            List<String> versions = withoutVersionFields(api.post(replica.path() + "/delta?ack=auto"));
            assertThat(versions).hasSize(2).isEqualTo(withoutVersionFields(api.post(replica.path() + "2/delta")));
        }
    }

    @Test
    void generatedColumnsHaveTheValueOfTheirTime() {
        Replica replica = follow(
                "CREATE TABLE $.t (id int PRIMARY KEY, n int, v text GENERATED ALWAYS AS ('n' || n::text) STORED)",
                ON_TABLE,
                """
            {"versions":"ALL","columns":["v"]}""");

        sql("INSERT INTO $.t VALUES (1, 1); UPDATE $.t SET n = 2");

        assertThat(steps(next(replica))).containsExactly("U1 ->n1", "U1 n1>n2");
    }

    @Test
    void maskedValuesNeverReachTheJournalAndANewMaskEmptiesIt() {
        String table = "CREATE TABLE $.t (id int PRIMARY KEY, v text, w text, note text)";
        Replica replica = follow(table, ON_TABLE + ",\"mask\":{\"v\":\"HASH\",\"w\":\"NULL\"}", ALL);
        sql("INSERT INTO $.t VALUES (1, 'secret', 'secret', 'open'); UPDATE $.t SET v = 'secret too'");
        assertThat(next(replica)).hasSize(2).noneMatch(row -> row.toString().contains("secret"));
        sql("""
            ALTER TABLE $.t RENAME v TO x; ALTER TABLE $.t RENAME note TO v; ALTER TABLE $.t RENAME x TO note;
            UPDATE $.t SET id = 2;
            ALTER TABLE $.t RENAME v TO x; ALTER TABLE $.t RENAME note TO v; ALTER TABLE $.t RENAME x TO note""");
        long id = STATE.number("SELECT id FROM subscription WHERE entity = ?", name);
        Feed feed = holds.feedsOf(holds.find(id).orElseThrow()).get(0);
        await().until(() ->
                chunks.between(feed.id(), Horizon.START, Horizon.ALL).gap() != null);

        assertThat(STATE.query("SELECT data, bytes FROM journal_chunk WHERE feed_id = ?", feed.id()).stream()
                        .map(chunk -> new String(
                                Compression.decompress((byte[]) chunk.get("data"), (int) chunk.get("bytes")),
                                StandardCharsets.ISO_8859_1))
                        .collect(Collectors.joining()))
                .contains("open")
                .doesNotContain("secret");

        put(name, logged, ON_TABLE + ",\"mask\":{\"v\":\"HASH\",\"w\":\"NULL\",\"note\":\"NULL\"}")
                .expect(200);
        assertThat(STATE.number("SELECT count(*) FROM journal_chunk WHERE feed_id = ?", feed.id()))
                .isZero();
        assertThat(next(replica))
                .singleElement()
                .matches(row -> row.get("note").isNull() && row.get("_tx").isNull());
    }

    @Test
    void aReaderThatNeedsDeletesOnReplaceGetsThemForTheKeysThatItHolds() {
        Replica replica = follow(TABLE, ON_TABLE, """
            {"versions":"ALL","deletesOnReplace":true}""");
        sql(
                "DELETE FROM $.t WHERE id < 3; INSERT INTO $.t VALUES (1, 'back'), (4, 'brief'); DELETE FROM $.t WHERE id = 4");
        assertThat(next(replica)).hasSize(5);

        sql("TRUNCATE $.t");

        assertThat(CaptureContract.changes(next(replica))).contains("D1", "D3");
    }

    @Test
    void isRefusedWhereItCannotBeRight() {
        sql("CREATE TABLE $.t (id int PRIMARY KEY DEFERRABLE, _tx int)");
        put(name, logged, ON_TABLE).expect(201);
        put(name + "t", logged, ON_TABLE.replace("LOG", "TRIGGER")).expect(201);

        assertThat(api.put("/subscriptions/" + name + "t/r", ALL).expect(422).detail())
                .contains("needs the delta method LOG");
        assertThat(api.put("/subscriptions/" + name + "/r", ALL).expect(422).detail())
                .contains("'_tx' twice");
        assertThat(api.put("/subscriptions/" + name + "/r", "{\"versions\":\"all\",\"columns\":[\"id\"]}")
                        .expect(422)
                        .detail())
                .contains("not deferrable");
    }

    /** Each row as its operation, its key, and the column v before and after. */
    private static List<String> steps(List<JsonNode> rows) {
        return rows.stream()
                .map(row -> row.get("_op").asString() + row.get("id") + " " + shown(row.at("/_before/v")) + ">"
                        + shown(row.path("v")))
                .toList();
    }

    private static String shown(JsonNode value) {
        return value.isMissingNode() ? "-" : value.isNull() ? "null" : value.asString();
    }

    private static List<String> values(List<JsonNode> rows, String field) {
        return rows.stream().map(row -> row.get(field).asString()).toList();
    }

    private static List<String> withoutVersionFields(Response run) {
        return run.expect(200).lines().stream()
                .map(line -> line.replaceFirst(",\"_tx\":.*", "}"))
                .toList();
    }
}
