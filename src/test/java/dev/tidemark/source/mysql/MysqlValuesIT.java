package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Values arrive exactly, and the same in a load, a delta, a query and a mirror. */
class MysqlValuesIT extends MysqlTestBase {
    /** A column's type, its value in SQL, in JSON, and as the text of a mirror's column. */
    static final List<List<String>> VALUES =
            """
            tinyint(1)        | 5                        | 5                     | 5
            tinyint unsigned  | 255                      | 255                   | 255
            smallint unsigned | 65535                    | 65535                 | 65535
            int unsigned      | 4294967295               | 4294967295            | 4294967295
            int(8) zerofill   | 70                       | 70                    | 70
            bigint            | -9223372036854775808     | -9223372036854775808  | -9223372036854775808
            bigint unsigned   | 18446744073709551615     | 18446744073709551615  | 18446744073709551615
            decimal(30,5)     | 1234567890123456789012345.6789 | 1234567890123456789012345.67890 | 1234567890123456789012345.67890
            decimal(6,2) zerofill | 0.5                  | 0.50                  | 0.50
            double            | 0.30000000000000004      | 0.30000000000000004   | 0.30000000000000004
            double            | -1e308                   | -1e308                | -1e+308
            float             | 16777215                 | 1.6777215E7           | 1.6777215e+07
            float             | 0.1                      | 0.1                   | 0.1
            bit(1)            | 1                        | true                  | true
            bit(64)           | 18446744073709551615     | 18446744073709551615  | 18446744073709551615
            year              | 2155                     | 2155                  | 2155
            date              | '1582-10-10'             | "1582-10-10"          | 1582-10-10
            datetime          | '2026-03-29 02:30:00'    | "2026-03-29T02:30:00" | 2026-03-29 02:30:00
            datetime(6)       | '9999-12-31 10:00:00.00077' | "9999-12-31T10:00:00.00077" | 9999-12-31 10:00:00.00077
            timestamp(6) NULL | '2006-08-04 10:00:00.000777' | "2006-08-04T15:00:00.000777Z" |
            time(3)           | '-838:59:58.5'           | "-838:59:58.5"        | -838:59:58.5
            time              | '10:00:00'               | "10:00:00"            | 10:00:00
            char(4)           | 'a '                     | "a"                   |
            varchar(9)        | ''                       | ""                    |
            varchar(9) CHARACTER SET latin1 | 'größe €'  | "größe €"             | größe €
            varchar(9) CHARACTER SET utf16  | '東京 🚚'   | "東京 🚚"              | 東京 🚚
            text              | X'2227095C0A0D01'        | "\\"'\\t\\\\\\n\\r\\u0001"  |
            enum('b', 'a''b') | 2                        | "a'b"                 | a'b
            set('x', 'y')     | 3                        | "x,y"                 | x,y
            json              | '{"a": [1.5, "🚚"]}'     | "{\\"a\\": [1.5, \\"🚚\\"]}" | {"a": [1.5, "🚚"]}
            binary(3)         | X'FF'                    | "/wAA"                | \\xff0000
            longblob          | X'005C'                  | "AFw="                | \\x005c
            point             | POINT(0, 0)              | "AAAAAAEBAAAAAAAAAAAAAAAAAAAAAAAAAA==" |
            """.lines().map(line -> List.of(line.strip().split(" *\\| *", -1))).toList();

    /** These have no counterpart in PostgreSQL. */
    static final List<List<String>> ODD_VALUES = List.of(
            List.of("date", "'0000-00-00'", "\"0000-00-00\""),
            List.of("date", "'2006-08-00'", "\"2006-08-00\""),
            List.of("datetime", "'0000-00-00'", "\"0000-00-00 00:00:00\""),
            List.of("timestamp(3) NULL", "'0000-00-00'", "\"0000-00-00 00:00:00\""),
            List.of("varchar(9)", "X'610062'", "\"a\\u0000b\""));

    @ParameterizedTest
    @ValueSource(
            strings = {
                TRIGGER,
                "'query':'SELECT * FROM $t -- all','key':['id'],'delta':{'method':'COMPARE'}",
            })
    void areTheSameInALoadAndInADelta(String entity) {
        List<List<String>> values = new ArrayList<>(VALUES);
        values.addAll(ODD_VALUES);
        create(values);
        insert(1, values);
        put(asRoot, entity).expect(201);
        String delta = "/subscriptions/" + name + "/reader/delta";

        assertThat(api.post(delta).lines()).containsExactly(line(1, values));
        api.post("/subscriptions/" + name + "/reader/runs/1/ack").expect(200);
        insert(2, values);
        sql("INSERT INTO $t (id) VALUES (3)");

        List<String> lines = api.post(delta).lines();
        assertThat(lines).hasSize(2).first().isEqualTo(line(2, values));
        assertThat(Response.parse(lines.get(1)).values())
                .filteredOn(JsonNode::isNull)
                .hasSameSizeAs(values);
    }

    @Test
    void eachFindsItsRowAsAFilter() {
        List<List<String>> values = new ArrayList<>(VALUES);
        values.addAll(ODD_VALUES);
        values.removeIf(value -> value.get(0).matches("json|point"));
        create(values);
        insert(1, values);
        sql("INSERT INTO $t (id) VALUES (2)");
        Replica replica = follow("'table':'$t','delta':{'method':'NONE'}");

        String filters = IntStream.range(0, values.size())
                .mapToObj(i -> "{\"field\":\"c%d\",\"op\":\"EQ\",\"value\":%s}"
                        .formatted(i, values.get(i).get(2)))
                .collect(Collectors.joining(","));

        assertThat(api.post(replica.path() + "/runs", "{\"type\":\"FULL\",\"filters\":[" + filters + "]}")
                        .expect(201)
                        .text("/rows"))
                .isEqualTo("1");
    }

    @Test
    void fillAMirror() {
        create(VALUES);
        insert(1, VALUES);
        insert(2, VALUES);
        TestDatabase warehouse = newDatabase();
        String subscription = mirror(warehouse);
        load(subscription).expect(200);
        sql("UPDATE $t SET id = 3 WHERE id = 2");
        load(subscription).expect(200);

        assertThat(warehouse.string(named("SELECT string_agg(id::text, ' ' ORDER BY id) FROM $t")))
                .isEqualTo("1 3");
        for (int i = 0; i < VALUES.size(); i++) {
            if (!VALUES.get(i).get(3).isEmpty()) {
                assertThat(warehouse.string(named("SELECT c" + i + "::text FROM $t WHERE id = 3")))
                        .as(VALUES.get(i).get(0))
                        .isEqualTo(VALUES.get(i).get(3));
            }
        }
    }

    @Test
    void whatPostgresCannotStoreIsReplacedAndCountedInAMirror() {
        sql(
                "SET sql_mode = 'ALLOW_INVALID_DATES'",
                "CREATE TABLE $t (id int PRIMARY KEY, shipped date, seen datetime, note text)",
                "INSERT INTO $t VALUES (1, 0, 0, 'a\\0b'), (2, '2021-02-29', '2020-00-15 10:00', ''), (3, '2020-02-29', NULL, '')");
        TestDatabase warehouse = newDatabase();

        Response applied = load(mirror(warehouse)).expect(200);

        assertThat(warehouse.strings(named("SELECT concat(id, shipped, seen, note) FROM $t ORDER BY id")))
                .containsExactly("1a\uFFFDb", "2", "32020-02-29");
        assertThat(applied.text("/warnings/0")).endsWith("as NULL: 4.");
        assertThat(applied.text("/warnings/1")).endsWith("as U+FFFD: 1.");
    }

    @ParameterizedTest
    @CsvSource({"date, 0, 0000-00-00", "varchar(9), char(0), NUL"})
    void whatPostgresCannotStoreInAKeyStopsAMirrorAndLosesNothing(String type, String value, String cause) {
        sql(
                "SET sql_mode = ''",
                "CREATE TABLE $t (k " + type + " PRIMARY KEY)",
                "INSERT INTO $t VALUES (" + value + ")");
        String subscription = mirror(newDatabase());

        assertThat(load(subscription).expect(422, "TARGET_ERROR").detail()).contains(cause, "offset 1:1:1");
        assertThat(api.get(subscription).text("/unconfirmedRuns")).isEqualTo("1");
    }

    @Test
    void namesThatPostgresCannotTakeGetStableOnesInAMirror() {
        String key = "\u044F".repeat(40);
        sql(
                "CREATE TABLE $t (`%1$s` int PRIMARY KEY, `%1$s2` int, xmin int)".formatted(key),
                "INSERT INTO $t VALUES (1, 2, 3), (4, 5, 6)");
        TestDatabase warehouse = newDatabase();
        String subscription = mirror(warehouse);
        load(subscription).expect(200);
        sql("DELETE FROM $t WHERE xmin = 6", "UPDATE $t SET xmin = 7");

        Response applied = load(subscription).expect(200);

        assertThat(applied.text("/columnNames/xmin")).isEqualTo("xmin_8c86a5d9");
        String columns = Stream.of(key, key + "2", "xmin")
                .map(column -> '"' + applied.text("/columnNames/" + column) + '"')
                .collect(Collectors.joining(", "));
        assertThat(warehouse.strings(named("SELECT concat(" + columns + ") FROM $t")))
                .containsExactly("127");
    }

    @Test
    void aRowOfSeveralPacketsArrivesWhole() {
        sql("CREATE TABLE $t (id varchar(9) PRIMARY KEY, large longtext, behind int)");
        Replica replica = follow(TRIGGER);

        sql(
                "INSERT INTO $t VALUES ('a', REPEAT('x', 251), 1), ('b', REPEAT('x', 70000), 2), ('c', REPEAT('x', 17000000), 3)");

        assertThat(replica.sync())
                .extracting(row -> row.get("large").asString().length() + " " + row.get("behind"))
                .containsExactly("251 1", "70000 2", "17000000 3");
    }

    private void create(List<List<String>> values) {
        sql(IntStream.range(0, values.size())
                .mapToObj(i -> ", c" + i + " " + values.get(i).get(0))
                .collect(Collectors.joining("", "CREATE TABLE $t (id int PRIMARY KEY", ")")));
    }

    private void insert(int id, List<List<String>> values) {
        sql(
                "SET sql_mode = '', time_zone = '-05:00'",
                values.stream()
                        .map(value -> ", " + value.get(1))
                        .collect(Collectors.joining("", "INSERT INTO $t VALUES (" + id, ")")));
    }

    private static String line(int id, List<List<String>> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> ",\"c" + i + "\":" + values.get(i).get(2))
                .collect(Collectors.joining("", "{\"_op\":\"U\",\"id\":" + id, "}"));
    }

    private String mirror(TestDatabase warehouse) {
        put(asRoot, TRIGGER).expect(201);
        String subscription = "/subscriptions/" + name + "/mirror";
        api.put(subscription, "{}").expect(201);
        api.put(
                        subscription + "/target",
                        "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"public.%s\",\"mode\":\"OVERWRITE\"}",
                        connection(warehouse.settings().asTarget()),
                        name)
                .expect(201);
        return subscription;
    }

    private Response load(String subscription) {
        api.post(subscription + "/runs").expect(201);
        return api.post(subscription + "/target/apply");
    }
}
