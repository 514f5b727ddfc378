package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.TestSource;
import dev.tidemark.rows.Compression;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A subscription with versions ALL. */
@Tag("slow")
class MysqlVersionsIT extends MysqlTestBase {
    private static final String OWN_CHUNKS = " FROM journal_chunk c JOIN journal_hold h ON c.feed_id = ANY (h.feeds)"
            + " JOIN subscription s ON s.id = h.subscription_id WHERE entity = ?";

    @BeforeAll
    void requireBinaryLog() {
        mysql.withBinaryLog();
    }

    @Test
    void givesEveryChangeInCommitOrderWithTheRowBefore() throws SQLException {
        sql(TABLE);
        Replica replica = followAll(LOG_ALONE, ALL_VERSIONS);
        try (Connection late = mysql.connect()) {
            prepare(late, "UPDATE $t SET v = 'late' WHERE id = 3");
            sql("BEGIN", "UPDATE $t SET v = 'x' WHERE id = 1", "INSERT INTO $t VALUES (4, NULL)", "COMMIT");
            TestSource.execute(late, named("XA COMMIT '$t'"));
        }
        sql("UPDATE $t SET id = 5 WHERE id = 2");

        assertThat(steps(replica)).containsExactly("U1 a>x", "U4 ->-", "U3 c>late", "D2 b>-", "U5 ->b");
        Response repeated =
                api.post(replica.path() + "/runs", "{\"type\":\"REPEAT\"}").expect(201);
        List<JsonNode> rows = api.get(replica.path() + "/runs/" + repeated.text("/number") + "/rows")
                .rows();
        assertThat(rows.stream().map(row -> row.get("_position").asString()).toList())
                .hasSize(5)
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(rows.stream().map(row -> row.get("_tx")).distinct()).hasSize(3);
        assertThat(rows)
                .allSatisfy(
                        row -> assertThat(Instant.parse(row.get("_committed_at").asString()))
                                .isBetween(Instant.now().minus(Duration.ofMinutes(10)), Instant.now()));
    }

    @Test
    void anXaTransactionThatIsOlderThanTheSubscriptionIsNotLost() throws SQLException {
        sql(TABLE);
        try (Connection late = mysql.connect()) {
            prepare(late, "UPDATE $t SET v = 'late' WHERE id = 3");
            Replica replica = followAll(LOG_ALONE, ALL_VERSIONS);
            TestSource.execute(late, named("XA COMMIT '$t'"));

            assertLoadsAgain(replica, "XA transaction");
        }
    }

    private void prepare(Connection writer, String write) throws SQLException {
        for (String sql : List.of("XA START '$t'", write, "XA END '$t'", "XA PREPARE '$t'")) {
            TestSource.execute(writer, named(sql));
        }
    }

    @Test
    void generatedAndInvisibleColumnsHaveTheValueOfTheirTime() {
        sql("""
            CREATE TABLE $t (id int PRIMARY KEY, n int, m int INVISIBLE DEFAULT 7, other int, s int AS (n * 2) STORED,
                v text AS (CONCAT('n', n)) VIRTUAL)""");
        Replica replica = followAll(LOG_ALONE, ALL_VERSIONS);

        sql(
                "INSERT INTO $t (id, n) VALUES (1, 1), (2, 2)",
                "UPDATE $t SET other = 1",
                "UPDATE $t a JOIN $t b ON b.id = 2 SET a.n = 3 WHERE a.id = 1",
                "INSERT INTO $t (id, n) VALUES (2, 9) ON DUPLICATE KEY UPDATE other = 2",
                "REPLACE INTO $t (id, n) VALUES (1, 4)",
                "DELETE FROM $t WHERE id = 2");

        assertThat(steps(replica))
                .containsExactly(
                        "U1 ->n1", "U2 ->n2", "U1 n1>n1", "U2 n2>n2", "U1 n1>n3", "U2 n2>n2", "U1 n3>n4", "D2 n2>-");
        sql("UPDATE $t SET n = 5");
        assertThat(api.post(replica.path() + "/delta").lines().get(0))
                .contains("\"n\":5,\"m\":7,\"other\":null,\"s\":10,", "\"n\":4,\"m\":7,\"other\":null,\"s\":8,");
    }

    @Test
    void theSourceJudgesFiltersWithItsCollations() {
        sql(TABLE);
        sql(
                "ALTER TABLE $t ADD seen datetime(1) NOT NULL DEFAULT '2006-08-04', ADD kind enum('x', 'y') DEFAULT 'x', ADD n decimal(4,1) DEFAULT 9");
        Replica replica = followAll(
                "'table':'$t','delta':{'method':'LOG','reconcile':false,'deletedWhen':{'field':'kind','op':'EQ','value':'Y'}}",
                """
                {'versions':'ALL','columns':['v'],'filters':[{'field':'v','op':'LIKE','value':'B%'},
                    {'field':'seen','op':'LT','value':'2006-08-04T00:00:00.5'},{'field':'n','op':'LT','value':10}]}""");

        sql(
                "UPDATE $t SET v = 'z' WHERE id = 3",
                "UPDATE $t SET v = 'b1' WHERE id = 1",
                "UPDATE $t SET v = NULL WHERE id = 2",
                "UPDATE $t SET kind = 'y' WHERE id = 1",
                "INSERT INTO $t (id, v) VALUES (4, 'b4'), (5, 'b5')",
                "UPDATE $t SET seen = '2006-08-04 00:00:00.5' WHERE id = 4",
                "UPDATE $t SET n = 10 WHERE id = 5",
                "DELETE FROM $t");

        assertThat(steps(replica))
                .containsExactly("U1 ->b1", "D2 b>-", "D1 b1>-", "U4 ->b4", "U5 ->b5", "D4 b4>-", "D5 b5>-");
    }

    @Test
    void theVersionsBeforeAGapComeBeforeItsSnapshot() throws SQLException {
        sql(TABLE);
        sql("CREATE TABLE plain$t (n int) ENGINE = MyISAM");
        sql("CREATE VIEW view$t AS SELECT * FROM $t");
        Replica replica = followAll(LOG_ALONE, ALL_VERSIONS);
        Map<String, List<String>> gaps = Map.of(
                "was altered", List.of("ALTER TABLE $t ADD n int DEFAULT 7"),
                "lacks a value", List.of("SET binlog_row_image = 'MINIMAL'", "UPDATE $t SET v = 'few' WHERE id = 1"),
                "as a statement", List.of("SET binlog_format = 'STATEMENT'", "UPDATE $t SET v = 'text' WHERE id = 2"),
                "logged as a statement",
                        List.of("SET binlog_format = 'STATEMENT'", "UPDATE view$t SET v = 'seen' WHERE id = 2"),
                "rolled back",
                        List.of(
                                "BEGIN",
                                "UPDATE $t SET v = 'kept' WHERE id = 3",
                                "SAVEPOINT s",
                                "INSERT INTO $t (id) VALUES (9)",
                                "INSERT INTO plain$t VALUES (1)",
                                "ROLLBACK TO s",
                                "COMMIT"));

        for (String reason : gaps.keySet().stream().sorted().toList()) {
            if (reason.equals("rolled back") && !mysql.isMariadb()) {
                // MySQL cuts these rows out of the log.
                continue;
            }
            sql("INSERT INTO $t (id, v) VALUES (8, 'brief')", "DELETE FROM $t WHERE id = 8");
            sql(gaps.get(reason).toArray(String[]::new));

            assertThat(steps(replica)).as(reason).containsExactly("U8 ->brief", "D8 brief>-");
            assertLoadsAgain(replica, reason);
        }
    }

    @Test
    void noValueComesInAnotherColumnAndNoMaskedOneReachesTheJournal() {
        sql("CREATE TABLE $t (id int PRIMARY KEY, v text, w text, note text)");
        Replica replica = followAll(LOG_ALONE + ",'mask':{'v':'HASH','w':'NULL'}", ALL_VERSIONS);
        Replica witness = loaded("latest");
        sql(
                "INSERT INTO $t VALUES (1, 'secret', 'secret', 'open')",
                "ALTER TABLE $t MODIFY v text AFTER note",
                "UPDATE $t SET v = 'secret too'");
        // Another reader takes over, which has not seen the DDL.
        await().atMost(Duration.ofMinutes(1))
                .until(() -> STATE.number("SELECT count(DISTINCT feed_id)" + OWN_CHUNKS + " AND gap IS NOT NULL", name)
                        == 2);
        STATE.execute("UPDATE journal SET holder = NULL, lease_until = '-infinity' WHERE connection = ?", asRoot);
        sql("UPDATE $t SET v = 'secret three'", "ALTER TABLE $t MODIFY v text AFTER id");
        witness.sync();

        assertThat(STATE.query("SELECT c.data, c.bytes" + OWN_CHUNKS, name).stream()
                        .map(chunk -> new String(
                                Compression.decompress((byte[]) chunk.get("data"), (int) chunk.get("bytes")),
                                StandardCharsets.ISO_8859_1))
                        .collect(Collectors.joining()))
                .contains("open")
                .doesNotContain("secret");
        assertThat(replica.sync())
                .first()
                .satisfies(row -> assertThat(row.toString())
                        .matches(".*\"v\":\"\\p{XDigit}{64}\",\"w\":null,\"note\":\"open\",\"_tx\":\".*"));
    }

    @Test
    void ddlThatIsKeptOutOfTheLogGivesNoVersionInTheOldLayout() {
        sql("CREATE TABLE $t (id int PRIMARY KEY, v int, w int)");
        Replica replica = followAll(LOG_ALONE, ALL_VERSIONS);

        sql("SET sql_log_bin = 0", "ALTER TABLE $t MODIFY v int AFTER w");
        sql("INSERT INTO $t (id, v, w) VALUES (1, 2, 3)");
        assertLoadsAgain(replica, "other columns");
        sql("SET sql_log_bin = 0", "ALTER TABLE $t MODIFY w int AFTER v");
        sql("INSERT INTO $t (id, v, w) VALUES (2, 2, 3)", "ALTER TABLE $t ADD z int");
        assertLoadsAgain(replica, "was altered");
    }

    @Test
    void aLoadAmongWritersMeetsTheLogExactly() {
        sql("CREATE TABLE $t (id int PRIMARY KEY, v int)", "INSERT INTO $t VALUES (0, 0), (1, 0), (2, 0)");
        put(asRoot, LOG_ALONE).expect(201);
        AtomicBoolean done = new AtomicBoolean();
        List<CompletableFuture<Void>> writers = IntStream.range(0, 3)
                .mapToObj(id -> CompletableFuture.runAsync(() -> count(id, done), work -> new Thread(work).start()))
                .toList();
        try {
            for (int round = 0; round < 3; round++) {
                String path = "/subscriptions/" + name + "/r" + round;
                api.put(path, "{\"versions\":\"ALL\"}").expect(201);
                Map<JsonNode, Integer> counts = new HashMap<>();
                for (int run = 0; run < 2; run++) {
                    for (JsonNode row :
                            api.post(path + "/delta?ack=auto").expect(200).rows()) {
                        Integer before = counts.put(row.get("id"), row.get("v").asInt());
                        assertThat(before)
                                .isEqualTo(run == 0 ? null : row.get("v").asInt() - 1);
                    }
                }
                api.delete(path + "?force=true").expect(200);
            }
        } finally {
            done.set(true);
            writers.forEach(CompletableFuture::join);
        }
    }

    private void count(int id, AtomicBoolean done) {
        try (Connection writer = mysql.connect()) {
            while (!done.get()) {
                TestSource.execute(writer, named("UPDATE $t SET v = v + 1 WHERE id = " + id));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void aContinuousScheduleFillsAHistoryTable() {
        sql(TABLE);
        put(asRoot, LOG_ALONE).expect(201);
        TestDatabase dwh = newDatabase();
        String path = "/subscriptions/" + name + "/history";
        api.put(path, "{\"versions\":\"ALL\",\"schedule\":{\"continuous\":true}}")
                .expect(201);
        api.put(
                        path + "/target",
                        "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"public.history\",\"mode\":\"HISTORY\"}",
                        connection(dwh.settings().asTarget()))
                .expect(201);
        String versions = "SELECT v FROM history WHERE id = 1 ORDER BY valid_from";
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> !dwh.strings(versions).isEmpty());

        sql("UPDATE $t SET v = 'x' WHERE id = 1", "UPDATE $t SET v = 'y' WHERE id = 1");

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(dwh.strings(versions)).containsExactly("a", "x", "y"));
        api.put(path, "{\"versions\":\"ALL\"}").expect(200);
    }

    @Test
    void isRefusedWhereItCannotBeRight() throws SQLException {
        sql("CREATE TABLE p$t (id int PRIMARY KEY)", "CREATE TABLE $t (id int, p int, e enum('🚚'), f float)");
        TestMysql reader = mysql.newUser("SELECT");
        sql("GRANT REPLICATION SLAVE, REPLICATION CLIENT, PROCESS ON *.* TO " + reader.user());
        put(connection(reader.settings()), LOG_ALONE + ",'key':['id']").expect(201);

        assertThat(refusal(ALL_VERSIONS)).contains("unique index on [id]");
        sql("ALTER TABLE $t ADD UNIQUE (id)");
        assertThat(refusal(ALL_VERSIONS)).contains("'e'", "labels");
        assertThat(refusal("{'versions':'ALL','columns':['p'],'filters':[{'field':'f','op':'EQ','value':1}]}"))
                .contains("filter by the column 'f'");
        sql("ALTER TABLE $t DROP e, ADD FOREIGN KEY (p) REFERENCES p$t (id) ON UPDATE SET NULL");
        assertThat(refusal(ALL_VERSIONS)).contains("foreign key");
        if (mysql.isMariadb()) {
            sql("CREATE OR REPLACE TABLE $t (id int PRIMARY KEY) WITH SYSTEM VERSIONING");
            assertThat(refusal(ALL_VERSIONS)).contains("system-versioned");
            sql("CREATE OR REPLACE TABLE $t (id int PRIMARY KEY, z text COMPRESSED)");
            assertThat(refusal(ALL_VERSIONS)).contains("'z'", "COMPRESSED");
        }
    }

    private String refusal(String settings) {
        return api.put("/subscriptions/" + name + "/r", settings.replace('\'', '"'))
                .expect(422)
                .detail();
    }

    private Replica followAll(String entity, String settings) {
        put(asRoot, entity).expect(201);
        return loaded("reader", settings);
    }
}
