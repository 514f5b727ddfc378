package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Json;
import dev.tidemark.support.Response;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A value from the binary log is byte for byte that of a load, and so is its hash. */
@Tag("slow")
class MysqlVersionValuesIT extends MysqlTestBase {
    private static final int RANDOM_ROWS = Integer.getInteger("tidemark.test.random-rows", 400);

    private static final String MORE_VALUES = """
        mediumint           | -8388608
        tinyint             | -128
        year                | 0
        bit(9)              | 256
        float               | -0e0
        float(7,3) zerofill | 12.345
        double              | -0e0
        double              | 5e-324
        double              | 1e23
        double zerofill     | 1.5
        decimal(65,30)      | -0.000000000000000000000000000001
        decimal(9,9)        | 0
        datetime(1)         | '0000-01-02 03:04:05.6'
        datetime            | '2006-00-04 11:30:00'
        time                | '-00:00:01'
        char(255)           | REPEAT('🚚', 255)
        char(3) CHARSET utf32 | 'ö '
        binary(4)           | ''
        varbinary(300)      | X'00FF00'
        tinytext CHARSET latin1 | X'81E9'
        enum('a\\\\b', 'c\\nd', ',', 'é') CHARSET latin1 | 1
        enum('a\\\\b', 'c\\nd', ',', 'é') | 2
        enum('a', 'b')      | 'neither'
        set('', 'a', 'b')   | 5
        set('1','2','3','4','5','6','7','8','9') | 257
        geometry            | ST_GeomFromText('LINESTRING(1 2, 3 4.5)', 4326)
        json                | 'null'
        json                | '{"": [], "b\\\\"": {}, "ccc": [true, false, null, -1, 40000, 3000000000, -3000000000, 18446744073709551615, 1.0, "\\\\u0001\\\\n/"]}'
        json                | JSON_OBJECT('large', JSON_ARRAY(REPEAT('x', 70000), -70000, 5, CAST(70000 AS unsigned), 0.5e0))
        json                | JSON_ARRAY(-1.50, DATE '2006-08-04', TIME '-838:00:01.5', TIMESTAMP '2006-08-04 11:30:00.25', POINT(1, 2) IS NULL)""";

    private static final String OF_MYSQL = """
        json | JSON_ARRAY(X'00FF', b'101', CAST(REPEAT('x', 57) AS BINARY), CAST(REPEAT('y', 200) AS BINARY))""";

    private static final String OF_MARIADB = """
        uuid | '123e4567-e89b-12d3-a456-426655440000'
        uuid | '01890a5d-ac96-774b-bcce-b302099a8000'
        uuid | 'f81d4fae-7dec-41d0-a765-00a0c91e6bf6'""";

    private final Random random = new Random(1);

    @BeforeAll
    void requireBinaryLog() {
        mysql.withBinaryLog();
    }

    @Test
    void ofEveryType() throws SQLException {
        List<List<String>> values = new ArrayList<>(MysqlValuesIT.VALUES);
        values.addAll(MysqlValuesIT.ODD_VALUES);
        (MORE_VALUES + "\n" + (mysql.isMariadb() ? OF_MARIADB : OF_MYSQL))
                .lines()
                .forEach(line -> values.add(List.of(line.split(" *\\| "))));

        assertAsInALoad(
                values.stream().map(value -> value.get(0)).toList(),
                2,
                row -> values.stream()
                        .map(value -> row == 0 ? value.get(1) : "NULL")
                        .toList());
    }

    @Test
    void ofRandomNumbersAndTimes() {
        List<String> types = List.of(
                "double",
                "double",
                "json",
                "float",
                "double(40,7)",
                "decimal(38,13)",
                "time(1)",
                "time(4)",
                "time(6)",
                "datetime(3)",
                "timestamp(5) NULL");

        assertAsInALoad(types, RANDOM_ROWS, row -> {
            String any = Double.longBitsToDouble(random.nextLong(0x7ff0000000000000L)) + "";
            String near = (random.nextLong() >> random.nextInt(64)) + "e" + (random.nextInt(60) - 40);
            String time = "SEC_TO_TIME(" + (random.nextInt() >> random.nextInt(32)) + " / 1000.001)";
            String moment = "FROM_UNIXTIME(" + random.nextInt(Integer.MAX_VALUE) + "." + random.nextInt(1000) + ")";
            String exact = any.contains("E") ? any : any + "e0";
            return List.of(
                    exact,
                    near,
                    "JSON_ARRAY(" + exact + ", " + near + ")",
                    near,
                    near,
                    near,
                    time,
                    time,
                    time,
                    moment,
                    moment);
        });
    }

    /** The server drops the bytes behind the first that are no character, so each value is short. */
    @Test
    void ofEveryCharacterSet() throws SQLException {
        List<String> charsets = mysql.strings(
                "SELECT CHARACTER_SET_NAME FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME <> 'binary'");

        assertAsInALoad(
                charsets.stream()
                        .map(charset -> "varchar(40) CHARSET " + charset)
                        .toList(),
                RANDOM_ROWS / 10,
                row -> charsets.stream()
                        .map(charset -> {
                            byte[] bytes = new byte[4];
                            random.nextBytes(bytes);
                            if (charset.matches("ucs2|utf32")) {
                                // These would take half of a surrogate pair.
                                bytes[0] &= 0x7f;
                                bytes[2] &= 0x7f;
                            }
                            return row == 0
                                    ? "'\uFEFFa\\\\~[é€Ж東京ｱ丂한🚚 '"
                                    : "X'" + HexFormat.of().formatHex(bytes) + "'";
                        })
                        .toList());
    }

    private void assertAsInALoad(List<String> types, int rows, IntFunction<List<String>> values) {
        sql(IntStream.range(0, types.size())
                .mapToObj(i -> ", c" + i + " " + types.get(i))
                .collect(Collectors.joining("", "CREATE TABLE $t (id int PRIMARY KEY", ")")));
        Map<String, String> masks =
                IntStream.range(0, types.size()).boxed().collect(Collectors.toMap(i -> "c" + i, i -> "HASH"));
        String table = name;
        List<String> subscriptions = new ArrayList<>();
        for (String mask : List.of("", ",'mask':" + Json.write(masks))) {
            name = unique("e");
            put(asRoot, LOG_ALONE.replace("$t", table) + mask).expect(201);
            subscriptions.add(loaded("reader", ALL_VERSIONS).path());
        }

        mysql.execute(
                "SET sql_mode = ''",
                IntStream.range(0, rows)
                        .mapToObj(row -> "(" + row + ", " + String.join(", ", values.apply(row)) + ")")
                        .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", "")));

        for (String subscription : subscriptions) {
            Response delta = api.post(subscription + "/delta?ack=auto").expect(200);
            assertThat(delta.header("Tidemark-Run-Type")).isEqualTo("DELTA");
            List<String> loaded = api.post(subscription + "2/delta").lines();
            List<String> versions = delta.lines();
            assertThat(versions).hasSize(rows);
            List<String> differences = new ArrayList<>();
            for (int row = 0; row < rows; row++) {
                List<String> logged = fields(versions.get(row).replaceFirst(",\"_tx\":.*", "}"));
                List<String> expected = fields(loaded.get(row));
                assertThat(logged).hasSameSizeAs(expected);
                IntStream.range(0, logged.size())
                        .filter(i -> !logged.get(i).equals(expected.get(i)))
                        .forEach(i -> differences.add(logged.get(i) + " for " + expected.get(i)));
            }
            assertThat(differences).isEmpty();
        }
    }

    private static List<String> fields(String line) {
        return List.of(line.split(",(?=\"c\\d+\":)"));
    }
}
