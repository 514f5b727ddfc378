package dev.tidemark.capture.log.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.contract.TestSource;
import dev.tidemark.support.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Whatever is written, and however it commits, the reader's copy ends up as the source. */
class LogWritesIT extends LogTestBase {
    private static final String PARTITIONED = """
        CREATE TABLE $.t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
        CREATE TABLE $.low PARTITION OF $.t FOR VALUES FROM (0) TO (100);
        INSERT INTO $.t VALUES (1, 'a'), (2, 'b')""";

    @Test
    void keysOfAnySpellingComeBackExactly() {
        Replica replica = follow("""
            CREATE TYPE $.mood AS ENUM ('so so', 'NULL');
            CREATE TABLE $.t (n int, id text, at timestamptz, m $.mood, PRIMARY KEY (id, at, m))""");
        sql("""
            INSERT INTO $.t SELECT n, id, '2006-08-04 10:00:00.000777+09', 'NULL'
            FROM unnest(ARRAY['', 'NULL', 'null', ' a ', 'a,b', '{"\\}', E'\\n\\t', 'größe 🌊']) WITH ORDINALITY odd(id, n)""");
        assertCopy(replica, "$.t");
        assertThat(replica.size()).isEqualTo(8);

        sql("DELETE FROM $.t WHERE n > 1");
        assertCopy(replica, "$.t");
    }

    @Test
    void aDeltaHasACommitThatIsNotOnDiskYetAndAPreparedOneOnlyOnceItCommits() {
        Replica replica = follow(TABLE);
        sql("BEGIN; UPDATE $.t SET v = 'prepared' WHERE id = 1; PREPARE TRANSACTION '" + name + "'");
        try {
            sql("SET synchronous_commit = off; UPDATE $.t SET id = 9 WHERE id = 2");
            assertThat(sync(replica)).containsExactly("D2", "U9");
        } finally {
            sql("COMMIT PREPARED '" + name + "'");
        }
        assertThat(sync(replica)).containsExactly("U1");
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void truncatingLoadsAgainHoweverOftenItComes() {
        Replica replica = follow(TABLE);
        for (int round = 0; round < 4; round++) {
            sql("TRUNCATE $.t; INSERT INTO $.t VALUES (" + round + ", 'only')");
            assertLoadsAgain(replica, "was truncated");
        }
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void followsPartitionsThatComeAndGo() {
        Replica replica = follow(PARTITIONED);
        sql("""
            CREATE TABLE $.high PARTITION OF $.t FOR VALUES FROM (100) TO (200);
            INSERT INTO $.high VALUES (101, 'c'); UPDATE $.t SET id = 102 WHERE id = 2""");
        assertThat(sync(replica)).containsExactly("D2", "U101", "U102");

        sql("DELETE FROM $.high WHERE id = 101");
        assertThat(sync(replica)).containsExactly("D101");

        sql("DROP TABLE $.high");
        assertLoadsAgain(replica, "detached or dropped");
    }

    @Test
    void aChangeInAJoinedTableReachesTheRowsOfAView() {
        Replica replica = follow("""
            CREATE TABLE $.customers (id int PRIMARY KEY, code text UNIQUE, name text);
            CREATE TABLE $.orders (id int PRIMARY KEY, customer text);
            CREATE VIEW $.t AS SELECT o.id, c.name FROM $.orders o JOIN $.customers c ON c.code = o.customer;
            INSERT INTO $.customers VALUES (1, 'a', 'Ann'), (2, 'b', 'Bo'); INSERT INTO $.orders VALUES (1, 'a'), (2, 'b'), (3, 'c')""", """
            "table":"$.t","key":["id"],"delta":{"method":"LOG","reconcile":false,"tables":[
              {"table":"$.orders","key":{"id":"id"}},{"table":"$.customers","via":"$.orders","join":{"customer":"code"}}]}""", "{}");

        sql("UPDATE $.customers SET code = 'c' WHERE id = 2");

        assertThat(sync(replica)).containsExactly("D2", "U3");
        assertThat(api.put(replica.path() + "2", ALL).expect(422).detail()).contains("needs a table");
    }

    @Test
    void ddlThatChangesValuesWithoutWritingRowsLoadsAgain() {
        Replica replica = follow(TABLE);
        sql("ALTER TABLE $.t ALTER v TYPE text USING upper(v)");
        assertLoadsAgain(replica, "rewritten");

        sql("ALTER TABLE $.t RENAME id TO other; DELETE FROM $.t WHERE other = 1; ALTER TABLE $.t RENAME other TO id");
        assertLoadsAgain(replica, "another name or type");

        sql("VACUUM FULL $.t");
        sql("DELETE FROM $.t WHERE id = 2");
        assertThat(sync(replica)).containsExactly("D2");
    }

    @Test
    @Tag("slow")
    void aTransactionOfManyChunksAndBatchesComesWholeWithEachKeyOnce() {
        Replica replica = follow("CREATE TABLE $.t (id text PRIMARY KEY, v int)");

        sql("INSERT INTO $.t SELECT repeat('k', 200) || n, 0 FROM generate_series(1, 15000) n; UPDATE $.t SET v = 1");

        assertThat(replica.sync()).hasSize(15_000).allMatch(row -> row.get("v").asInt() == 1);
    }

    /** Money moves between accounts all the time. No run may show half a move, or a move twice. */
    @Test
    @Tag("slow")
    void loadsAndDeltasMeetExactlyUnderConcurrentWriters() throws Exception {
        sql("CREATE TABLE $.t (id int PRIMARY KEY, v int); INSERT INTO $.t SELECT n, 0 FROM generate_series(0, 19) n");
        put(name, logged, ON_TABLE).expect(201);
        Replica latest = loaded("latest", "{}");
        Replica all = new Replica(api, name, "all", "id");
        api.put(all.path(), ALL).expect(201);
        AtomicBoolean writing = new AtomicBoolean(true);
        ExecutorService writers = Executors.newFixedThreadPool(2);
        List<Future<?>> moves = List.of(writers.submit(() -> move(1, writing)), writers.submit(() -> move(2, writing)));
        List<JsonNode> versions = new ArrayList<>();
        try {
            for (int round = 0; round < 8; round++) {
                latest.sync();
                assertThat(latest.rows().stream()
                                .mapToInt(row -> row.get("v").asInt())
                                .sum())
                        .isZero();
                versions.addAll(next(all));
            }
        } finally {
            writing.set(false);
            writers.shutdown();
        }
        for (Future<?> done : moves) {
            done.get();
        }
        versions.addAll(next(all));

        assertCopy(latest, "$.t");
        Map<Integer, Integer> balances = new TreeMap<>();
        for (JsonNode version : versions) {
            Integer before =
                    balances.put(version.get("id").asInt(), version.get("v").asInt());
            assertThat(
                            version.get("_before").isNull()
                                    ? null
                                    : version.at("/_before/v").asInt())
                    .isEqualTo(before);
        }
        assertThat(balances.values().stream().map(String::valueOf))
                .isEqualTo(db.strings(here("SELECT v FROM $.t ORDER BY id")));
        assertThat(versions.stream()
                        .skip(20)
                        .map(row -> row.get("_position").asString())
                        .toList())
                .isNotEmpty()
                .isSorted()
                .doesNotHaveDuplicates();
    }

    private boolean move(long seed, AtomicBoolean writing) throws SQLException {
        Random random = new Random(seed);
        try (Connection session = db.connect()) {
            while (writing.get()) {
                TestSource.execute(
                        session,
                        here("UPDATE $.t SET v = v - 1 WHERE id = %d; SELECT pg_sleep(0.002); UPDATE $.t SET v = v + 1 WHERE id = %d")
                                .formatted(random.nextInt(10), 10 + random.nextInt(10)));
            }
        }
        return true;
    }
}
