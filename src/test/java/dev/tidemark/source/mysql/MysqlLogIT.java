package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.contract.TestSource;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class MysqlLogIT extends MysqlTestBase {
    @BeforeAll
    void requireBinaryLog() {
        mysql.withBinaryLog();
    }

    @Test
    void everyKindOfKeyIsFoundBehindEveryKindOfValue() throws SQLException {
        String key = "a, b, c, d, e, f, g, h, i, j, k";
        sql("""
            CREATE TABLE $t (v1 bit(10), v2 enum('x', 'y'), v3 set('p', 'q'), v4 json, v5 time(3), v6 point, v7 float, v8 double,
                v9 year, v10 mediumtext CHARSET sjis, v11 char(200), v12 int AS (a + 1) VIRTUAL, v13 int INVISIBLE, v14 decimal(30,11),
                a mediumint, b bigint unsigned, c decimal(22,10), d char(5) CHARSET latin1, e varchar(100), f binary(4),
                g date, h datetime(3), i timestamp(6), j varbinary(9), k char(3) CHARSET utf16, PRIMARY KEY (%s))""".formatted(key));
        if (!mysql.isMariadb()) {
            sql("ALTER TABLE $t ADD INDEX ((CAST(v4 -> '$.n' AS unsigned ARRAY))), ADD INDEX ((v7 * 2))");
        }
        put(asRoot, LOG_ALONE).expect(201);
        Replica replica = new Replica(api, name, "reader", key.split(", "));
        replica.sync();

        sql("SET sql_mode = ''", "INSERT INTO $t (v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v14, " + key + """
            ) VALUES (5, 'y', 'p,q', '{"n": [1, 2]}', '-838:00:00.5', POINT(1, 2), 0.1, 0.2, 2006, '東京', 'é', -1.5,
                -8388608, 18446744073709551615, -123456789012.0000000001, CONCAT('€é', _latin1 X'81'), '🚚 ', X'0100',
                '0000-00-00', '2006-00-04 11:30:00.250', '2006-08-04 11:30:00.000001', X'00FF', 'ö '),
              (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                7, 0, 0.5, '', 'a\\\\b', X'FFFFFFFF', '2006-08-04', '9999-12-31 23:59:59', 0, '', ''),
              (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                7, 0, 0.5, '', 'a\\\\b', X'FFFFFFFF', '2006-08-04', '9999-12-31 23:59:59', '2006-08-04 11:30:00', '', '')""");

        assertThreeRowsComeAsInALoad(replica);
        sql("SET sql_mode = ''", "UPDATE $t SET e = UPPER(e), v9 = 2007");
        assertThat(replica.sync()).hasSize(5);
        sql("DELETE FROM $t");
        assertThat(replica.sync()).hasSize(3);
        assertThat(replica.size()).isZero();
    }

    @Test
    void labelsBitsAndOtherCharacterSetsAreKeysToo() throws SQLException {
        sql("""
            CREATE TABLE $t (a enum('z', '1', 'a''b'), b set('q', 'p'), c year, d bit(1), e bit(9), f text CHARSET cp932,
                g varchar(3) CHARSET koi8r, h blob, i %s DEFAULT '123e4567-e89b-12d3-a456-426655440000',
                PRIMARY KEY (a, b, c, d, e, f(5), g, h(5), i))""".formatted(mysql.isMariadb() ? "uuid" : "char(36)"));
        put(asRoot, LOG_ALONE).expect(201);
        Replica replica = new Replica(api, name, "reader", "a b c d e f g h i".split(" "));
        replica.sync();

        sql("""
            INSERT INTO $t (a, b, c, d, e, f, g, h) VALUES ('z', 'p,q', 0, 0, 300, '東京ｱ', 'яЖ', X'00'), ('1', '', 2155, 1, 0, '', '', ''),
                ('a''b', 'p', 1901, 1, 7, 'x', 'y', 'z')""");
        assertThreeRowsComeAsInALoad(replica);
        sql("DELETE FROM $t");
        assertThat(replica.sync()).hasSize(3);
        assertThat(replica.size()).isZero();

        // This character has two codes, and its text finds only the other.
        sql("INSERT INTO $t (a, b, c, d, e, f, g, h) VALUES ('z', '', 0, 0, 0, _cp932 X'8790', '', '')");
        assertLoadsAgain(replica, "cannot be read exactly");
        assertThat(replica.size()).isOne();
    }

    @Test
    void compressionRotationAndPartialImagesHideNoChange() throws SQLException {
        sql(
                "CREATE TABLE $t (j json, note text, id int PRIMARY KEY)",
                "INSERT INTO $t VALUES (JSON_OBJECT('a', REPEAT('x', 500), 'b', 1), '', 1), (NULL, '', 2), (NULL, '', 3)");
        Replica replica = follow(LOG_ALONE);

        sql(
                mysql.isMariadb() ? "SET GLOBAL log_bin_compress = 1" : "SET binlog_transaction_compression = 1",
                "INSERT INTO $t VALUES (NULL, REPEAT('n', 5000), 4)",
                "UPDATE $t SET note = REPEAT('m', 5000), id = 5 WHERE id = 3",
                mysql.isMariadb() ? "SET GLOBAL log_bin_compress = 0" : "SET binlog_row_value_options = 'PARTIAL_JSON'",
                "FLUSH BINARY LOGS",
                "UPDATE $t SET j = JSON_SET(j, '$.b', 2) WHERE id = 1",
                "SET binlog_row_image = 'MINIMAL'",
                "UPDATE $t SET note = 'short' WHERE id = 2",
                "CREATE TABLE other_$t (big longblob)",
                "SET binlog_row_image = 'FULL'" + (mysql.isMariadb() ? "" : ", binlog_transaction_compression = 0"),
                "INSERT INTO other_$t VALUES (REPEAT('b', 17000000))",
                "DROP TABLE other_$t",
                "CREATE INDEX by_note ON $t (note(3))",
                "ANALYZE TABLE $t");

        assertThat(run(replica, "DELTA").get("type").asString()).isEqualTo("DELTA");
        assertCopy(replica, "$t");
    }

    @Test
    void anXaTransactionComesWhenItCommits() throws SQLException {
        sql(TABLE);
        Replica replica = follow(LOG_ALONE);
        try (Connection writer = mysql.connect()) {
            for (String ending : List.of("ROLLBACK", "COMMIT")) {
                for (String sql :
                        List.of("XA START '$t'", "INSERT INTO $t VALUES (4, 'd')", "XA END '$t'", "XA PREPARE '$t'")) {
                    TestSource.execute(writer, named(sql));
                }
                assertThat(sync(replica)).isEmpty();
                TestSource.execute(writer, named("XA " + ending + " '$t'"));
            }
        }
        sql("XA START '$t'", "DELETE FROM $t WHERE id = 1", "XA END '$t'", "XA COMMIT '$t' ONE PHASE");

        assertThat(sync(replica)).containsExactly("D1", "U4");
    }

    @Test
    void ddlAndASwapOfTablesLoadAgain() throws SQLException {
        sql("CREATE TABLE $t (id int PRIMARY KEY, n int)", "INSERT INTO $t VALUES (1, 10), (2, 20)");
        Replica replica = follow(LOG_ALONE);

        sql(
                "ALTER TABLE $t MODIFY n int FIRST",
                "INSERT INTO $t (id, n) VALUES (3, 30)",
                "/* back */ ALTER TABLE `$t` MODIFY id int FIRST");
        assertHeals(replica, "was altered", "$t");
        sql("CREATE TABLE _$t_gho LIKE $t", "INSERT INTO _$t_gho VALUES (9, 90)");
        assertThat(sync(replica)).isEmpty();
        sql("RENAME TABLE $t TO _$t_del, _$t_gho TO $t");
        assertHeals(replica, "renamed", "$t");
        sql("SET sql_log_bin = 0", "ALTER TABLE $t ADD z int DEFAULT 1 FIRST");
        assertHeals(replica, "other columns", "$t");
        sql("INSERT INTO $t (id) VALUES (4)");
        assertThat(sync(replica)).containsExactly("U4");
    }

    @Test
    void statementsAndCascadesAreCompared() throws SQLException {
        sql(
                "CREATE TABLE p$t (id int PRIMARY KEY)",
                "INSERT INTO p$t VALUES (1), (2)",
                "CREATE TABLE $t (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p$t (id) ON DELETE CASCADE)",
                "INSERT INTO $t VALUES (1, 1), (2, 2)");
        Replica replica = follow(LOG);

        sql("SET binlog_format = 'STATEMENT'", "INSERT INTO $t VALUES (3, 2)");
        assertThat(sync(replica)).containsExactly("U3");
        sql("DELETE FROM p$t WHERE id = 1");
        run(replica, "RECONCILE");
        assertCopy(replica, "$t");

        put(asRoot, LOG_ALONE).expect(200);
        sql("SET binlog_format = 'STATEMENT'", "INSERT INTO $t VALUES (4, 2)");
        assertHeals(replica, "as a statement", "$t");
    }

    @Test
    void aPurgedLogHeals() throws SQLException {
        sql(TABLE);
        String away = connection(mysql.settings());
        Replica replica = follow(away, LOG_ALONE);

        STATE.execute("UPDATE journal SET holder = NULL, lease_until = 'infinity' WHERE connection = ?", away);
        sources.remove(away);
        await().until(() -> {
            sql("UPDATE $t SET v = LEFT(UUID(), 8)", "FLUSH BINARY LOGS");
            List<String> files = mysql.strings("SHOW BINARY LOGS");
            sql("PURGE BINARY LOGS TO '" + files.get(files.size() - 1) + "'");
            long oldest = BinlogServer.place(mysql.strings("SHOW BINARY LOGS").get(0), 0);
            return STATE.number("SELECT position FROM journal WHERE connection = ?", away) < oldest;
        });
        sources.add(away, mysql.settings());
        STATE.execute("UPDATE journal SET lease_until = '-infinity' WHERE connection = ?", away);

        assertHeals(replica, "purged", "$t");
        sql("DELETE FROM $t WHERE id = 1");
        assertThat(sync(replica)).containsExactly("D1");
    }

    @Test
    void aCommitThatIsLoggedButNotYetVisibleIsNotLost() throws Exception {
        assumeTrue(!mysql.isMariadb(), "MariaDB cannot be made to pause there");
        sql(TABLE);
        Replica replica = follow(LOG_ALONE);
        sql("SET GLOBAL binlog_group_commit_sync_delay = 1000000");
        try (Connection reader = mysql.connect()) {
            BinlogServer log = new BinlogServer(reader);
            long before = log.end().place();
            CompletableFuture<Void> write = CompletableFuture.runAsync(() -> sql("INSERT INTO $t VALUES (4, 'd')"));
            await().pollInterval(Duration.ofMillis(5)).until(() -> log.end().place() > before);
            log.settled();
            assertThat(mysql.strings(named("SELECT v FROM $t WHERE id = 4"))).containsExactly("d");
            write.get();
        } finally {
            sql("SET GLOBAL binlog_group_commit_sync_delay = 0");
        }
        assertThat(sync(replica)).containsExactly("U4");
    }

    @Test
    void aLoadAmongWritersLosesNothing() throws Exception {
        sql(TABLE);
        put(asRoot, LOG_ALONE).expect(201);
        List<CompletableFuture<Void>> writers = IntStream.range(0, 3)
                .mapToObj(seed -> CompletableFuture.runAsync(
                        () -> sql(new Random(seed)
                                .ints(1500, 0, 300)
                                .mapToObj(n -> (n % 4 == 0
                                                ? "DELETE FROM $t WHERE id = %d"
                                                : "REPLACE INTO $t VALUES (%d, LEFT(UUID(), 8))")
                                        .formatted(n / 2 * 3 + seed))
                                .toArray(String[]::new)),
                        work -> new Thread(work).start()))
                .toList();
        Replica replica = loaded("reader");
        while (!writers.stream().allMatch(CompletableFuture::isDone)) {
            replica.sync();
        }
        writers.forEach(CompletableFuture::join);

        replica.sync();
        assertCopy(replica, "$t");
    }

    @Test
    void aReplicationTakesTheLogAndShowsOneInstant() {
        TestDatabase dwh = newDatabase();
        sql(
                "CREATE TABLE $t_a (id int PRIMARY KEY, v int)",
                "CREATE TABLE $t_b LIKE $t_a",
                "INSERT INTO $t_a VALUES (1, 0)",
                "INSERT INTO $t_b VALUES (1, 0)");
        String path = "/replications/" + name;
        api.put(path, named("""
    {"connection":"%s","tables":["$t_*"],"target":{"connection":"%s","schema":"copy"}}"""), asRoot, connection(dwh.settings().asTarget())).expect(201);
        api.post(path + "/runs").expect(201);
        assertThat(api.get(path).json().path("tables").findValuesAsString("method"))
                .containsExactly("LOG", "LOG");

        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> sql(Collections.nCopies(3000, "UPDATE $t_a a, $t_b b SET a.v = a.v + 1, b.v = b.v - 1")
                        .toArray(String[]::new)));
        for (boolean last = false; !last; ) {
            last = writer.isDone();
            api.post(path + "/runs").expect(201);
            assertThat(dwh.number(named("SELECT a.v + b.v FROM copy.$t_a a, copy.$t_b b")))
                    .isZero();
        }
        assertThat(dwh.number(named("SELECT v FROM copy.$t_a"))).isEqualTo(3000);
        api.delete(path).expect(200);
    }

    @Test
    void whatCannotWorkIsRefusedWithItsRemedy() {
        sql(TABLE);
        sql("CREATE VIEW v$t AS SELECT * FROM $t", "CREATE TABLE f$t (id float PRIMARY KEY)");
        TestMysql reader = mysql.newUser("SELECT");
        String limited = connection(reader.settings());
        assertThat(put(limited, LOG).expect(422).detail())
                .contains("GRANT REPLICATION SLAVE", "GRANT REPLICATION CLIENT", "GRANT PROCESS");
        assertThat(put(asRoot, LOG.replace("$t", "v$t") + ",'key':['id']")
                        .expect(422)
                        .detail())
                .contains("no views");
        assertThat(put(asRoot, LOG.replace("$t", "f$t")).expect(422).detail()).contains("'id' is float");
        sql("SET GLOBAL binlog_format = 'MIXED'");
        try {
            assertThat(put(asRoot, LOG).expect(422).detail()).contains("binlog_format = 'ROW'");
        } finally {
            sql("SET GLOBAL binlog_format = 'ROW'");
        }

        sql("GRANT REPLICATION SLAVE, REPLICATION CLIENT, PROCESS ON *.* TO " + reader.user());
        Replica replica = follow(limited, LOG_ALONE);
        sql("DELETE FROM $t WHERE id = 2");
        assertThat(sync(replica)).containsExactly("D2");
    }

    private void assertThreeRowsComeAsInALoad(Replica replica) {
        Response delta = api.post(replica.path() + "/delta?ack=auto");
        assertThat(replica.apply(delta)).hasSize(3);
        assertThat(delta.header("Tidemark-Run-Type")).isEqualTo("DELTA");
        assertThat(delta.lines())
                .containsExactlyInAnyOrderElementsOf(
                        api.post("/subscriptions/" + name + "/load/delta").lines());
    }
}
