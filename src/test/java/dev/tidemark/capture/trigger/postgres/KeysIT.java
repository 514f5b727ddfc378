package dev.tidemark.capture.trigger.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Json;
import dev.tidemark.support.Replica;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** A key arrives exactly as the table has it, whatever its type, its name and the writer's settings. */
class KeysIT extends TriggerTestBase {

    private static final String ODD_SESSION = """
            SET DateStyle = 'ISO, DMY'; SET IntervalStyle = 'sql_standard'; SET extra_float_digits = -10;
            SET TimeZone = 'Asia/Kathmandu'; SET bytea_output = 'escape'; SET search_path = '';""";

    @BeforeAll
    void createTypes() {
        db.execute("""
                CREATE EXTENSION citext;
                CREATE TYPE mood AS ENUM ('low', 'high');
                CREATE DOMAIN feeling AS mood;
                CREATE DOMAIN code AS varchar(5) NOT NULL;
                CREATE TYPE pair AS (day date, share float8);
                CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)""");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            float8                  | 0.30000000000000004            | 0.3
            float4                  | 0.1                            | NaN
            bpchar                  | a                              | `a `
            numeric                 | 1.0                            | 1.00
            numeric(6,2)            | 1.5                            | NaN
            citext                  | a                              | A
            text COLLATE any_case   | A                              | a
            text COLLATE "C"        | B                              | a
            char(3)                 | a                              | b
            interval                | 1 day                          | 24 hours
            timestamptz             | 2020-01-02 03:04:05.000006+00  | infinity
            bytea                   | \\x00ff                        | \\x5c
            bit(3)                  | 101                            | 010
            inet                    | 10.0.0.1                       | 10.0.0.1/8
            feeling                 | low                            | high
            code                    | a                              | b
            pair                    | (2020-01-02,0.30000000000000004) | (,)
            float8[]                | {0.30000000000000004}          | {}
            """)
    void aChangedKeyIsADeleteAndAnUpsert(String type, String before, String after) {
        Replica replica =
                follow("CREATE TABLE $.t (id %s PRIMARY KEY); INSERT INTO $.t VALUES ('%s')".formatted(type, before));

        sql(ODD_SESSION + "UPDATE $.t SET id = '" + after + "'");

        assertThat(replica.sync()).map(row -> row.get("_op").asString()).containsExactlyInAnyOrder("D", "U");
        assertThat(replica.rows())
                .map(JsonNode::toString)
                .isEqualTo(
                        loaded("fresh").rows().stream().map(JsonNode::toString).toList());
    }

    /** A NULL key sorts last and fails the run. The row before it is not stored, so the one before that is the checkpoint. */
    @ParameterizedTest
    @ValueSource(strings = {"(NULL)", "('b'), (NULL)"})
    void aRunResumedAmongEqualKeysLosesAndRepeatsNone(String behind) {
        sql("CREATE TABLE $.t (id citext UNIQUE); INSERT INTO $.t VALUES ('aa')");
        define("\"key\":[\"id\"]," + ON_TABLE);
        Replica replica = loaded("reader");
        sql("UPDATE $.t SET id = 'AA'; UPDATE $.t SET id = 'Aa'; INSERT INTO $.t VALUES " + behind);

        api.post(replica.path() + "/runs", "{\"packageRows\":1}").expect(422, "INVALID_KEY");
        assertThat(api.get(replica.path() + "/runs/2").json().path("packages").asInt())
                .isPositive();
        sql("DELETE FROM $.t WHERE id IS NULL");

        assertThat(sync(replica)).filteredOn(change -> !change.equals("Ub")).containsExactly("Daa", "DAA", "UAa");
        assertCopy(replica, "$.t");
    }

    @Test
    void aDeferrableKeyMayBeSwapped() {
        Replica replica = follow(
                "CREATE TABLE $.t (id int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, v text); INSERT INTO $.t VALUES (1, 'a'), (2, 'b')");

        sql("UPDATE $.t SET id = 3 - id; INSERT INTO $.t VALUES (1, 'twin'); DELETE FROM $.t WHERE v = 'twin'");

        assertThat(sync(replica)).containsExactly("U1", "U2");
        assertCopy(replica, "$.t");
    }

    @Test
    void aKeyOtherThanThePrimaryOneMustStayUnique() {
        sql(TABLE);
        assertThat(define("\"key\":[\"v\"]," + ON_TABLE).body()).contains("no index");
        Replica replica = loaded("reader", "v");

        sql("UPDATE $.t SET id = 9 WHERE v = 'a'; UPDATE $.t SET v = 'z' WHERE v = 'b'");
        assertCopy(replica, "$.t");

        sql("INSERT INTO $.t VALUES (4, 'c')");
        api.post(replica.path() + "/runs").expect(422, "INVALID_KEY");
    }

    @Test
    void oddNamesStayNames() {
        String table = "$.\"Or der $body$ {log} %s ?'\\\"";
        sql("CREATE TABLE " + table + """
                 ("Id" int, "größe" text, "a""b\n$log$?" inet, xid int, k1 int, changed_at int, t int,
                  PRIMARY KEY (xid, "a""b\n$log$?", "Id", "größe", k1, changed_at, t))""");
        define("\"table\":" + Json.write(table) + ",\"delta\":{\"method\":\"TRIGGER\"}");
        Replica replica = loaded("reader", "Id", "größe");

        sql("INSERT INTO " + table + " VALUES (1, 'x', '::1', 2, 3, 4, 5)");
        assertCopy(replica, table);
        assertThat(replica.size()).isOne();

        sql("TRUNCATE " + table);
        assertCopy(replica, table);
    }

    @Test
    void longNamesThatDifferInTheLastByteHaveSeparateFeeds() {
        Map<String, Replica> replicas = new TreeMap<>();
        for (String last : List.of("1", "2")) {
            String table = "$." + "x".repeat(62) + last;
            sql("CREATE TABLE " + table + " (id int PRIMARY KEY)");
            put(name + last, connection, ON_TABLE.replace("$.t", table)).expect(201);
            replicas.put(last, new Replica(api, name + last, "reader", "id"));
            replicas.get(last).sync();
        }

        replicas.keySet().forEach(last -> sql("INSERT INTO $." + "x".repeat(62) + last + " VALUES (" + last + ")"));

        replicas.forEach((last, replica) -> assertThat(sync(replica)).containsExactly("U" + last));
    }
}
