package dev.tidemark.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.tidemark.support.ServiceTest;
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/** Awkward values on their way from PostgreSQL through the service into another reader. */
class FormatsIT extends ServiceTest {
    private static final String TABLES = """
            CREATE TYPE mood AS ENUM ('ok', 'a "b", c');
            CREATE TABLE numbers (
              id int PRIMARY KEY, small int2, big int8, exact numeric(30,5), money numeric(12,2), free numeric,
              wide numeric(60,10), f4 float4, f8 float8, yes bool);
            INSERT INTO numbers VALUES
              (1, -32768, -9223372036854775808, -1234567890123456789012345.00001, -0.01, 1e-30,
               1e45, 3.4028235e38, 0.30000000000000004, true),
              (2, NULL, 9007199254740995, 'NaN', 9999999999.99, 'NaN', NULL, 'NaN', '-Infinity', false),
              (3, 0, NULL, 0, NULL, NULL, NULL, '-0', 5e-324, NULL);
            CREATE TABLE times (id int PRIMARY KEY, d date, t time, ts timestamp, tz timestamptz, span interval);
            INSERT INTO times VALUES
              (1, '0044-03-15 BC', '24:00', '0001-12-31 23:59:59.5 BC', '0044-03-15 12:00+00 BC', '-1 mon 2 days'),
              (2, '1582-10-10', '10:00:00.000777', '1969-12-31 23:59:59.999999', '2006-08-05 09:59:55+02', NULL),
              (3, 'infinity', '00:00', '-infinity', 'infinity', '0'),
              (4, '10000-01-01', NULL, '12345-01-01', '-infinity', NULL);
            CREATE TABLE texts (id int PRIMARY KEY, "a""b, c.d" text, bin bytea, doc jsonb, padded char(3));
            INSERT INTO texts VALUES
              (1, E'"q" \\\\ \\t\\r\\n\\x01 größe 🚚', '\\x00ff5c22', '{"a": "x\\ny"}', 'a'),
              (2, '', '', 'null', NULL), (3, NULL, NULL, NULL, ''), (4, E'\\n\\\\.\\n', NULL, NULL, NULL),
              (5, 'NULL', NULL, NULL, NULL), (6, '=1+1', NULL, NULL, NULL);
            CREATE TABLE arrays (
              id int PRIMARY KEY, words text[], grid int[], moods mood[], bins bytea[], days date[], boxes box[]);
            INSERT INTO arrays VALUES
              (1, NULL, '{{1,2},{3,NULL}}', '{ok,"a \\"b\\", c"}', '{"\\\\x00ff",NULL}', '{"0044-03-15 BC",infinity}',
               '{(1,1),(0,0);(2,2),(1,1)}'),
              (2, '{}', '{7}', NULL, NULL, NULL, NULL), (3, '{""}', NULL, NULL, NULL, NULL, NULL),
              (4, '{NULL}', NULL, NULL, NULL, NULL, NULL), (5, '{"NULL"}', NULL, NULL, NULL, NULL, NULL),
              (6, ARRAY['a]"b', '\\', '{,}'], NULL, NULL, NULL, NULL, NULL)""";

    @BeforeAll
    void createTables() {
        db.execute(TABLES);
    }

    @Test
    void postgresReadsCsvBackUnchanged() throws Exception {
        for (String table : List.of("numbers", "times", "texts", "arrays")) {
            db.execute("CREATE TABLE back_%s AS SELECT ''::text AS _op, * FROM %1$s WITH NO DATA".formatted(table));
            try (Connection target = db.connect()) {
                target.unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn(
                                "COPY back_" + table + " FROM STDIN (FORMAT csv, HEADER)",
                                new ByteArrayInputStream(download(table, "csv")));
            }
            db.execute("ALTER TABLE back_" + table + " DROP _op");

            assertThat(db.strings("SELECT r::text FROM back_" + table + " r ORDER BY id"))
                    .isEqualTo(db.strings("SELECT r::text FROM " + table + " r ORDER BY id"));
        }
    }

    @Test
    void parquetKeepsEveryDigit() throws Exception {
        byte[] parquet = download("numbers", "parquet");

        assertThat(String.join(", ", DuckDb.columns(parquet)))
                .isEqualTo(
                        "_op VARCHAR, id INTEGER, small SMALLINT, big BIGINT, exact DECIMAL(30,5),"
                                + " money DECIMAL(12,2), free VARCHAR, wide VARCHAR, f4 FLOAT, f8 DOUBLE, yes BOOLEAN, _unfit VARCHAR");
        assertThat(DuckDb.query(parquet, "SELECT * EXCLUDE (_op, id) FROM t"))
                .containsExactly(
                        "-32768|-9223372036854775808|-1234567890123456789012345.00001|-0.01|0." + "0".repeat(29) + "1|1"
                                + "0".repeat(45) + ".0000000000|3.4028235e+38|0.30000000000000004|true|null",
                        "null|9007199254740995|null|9999999999.99|NaN|null|nan|-inf|false|{\"exact\":\"NaN\"}",
                        "0|null|0.00000|null|null|null|-0.0|5e-324|null|null");
    }

    @Test
    void parquetWidensADecimalWhoseScaleItLacks() throws Exception {
        assumeThat(db.number("SHOW server_version_num")).isGreaterThan(150_000);
        db.execute("CREATE TABLE scales AS SELECT 12000::numeric(2,-3) AS a, 0.00012::numeric(2,5) AS b");

        assertThat(DuckDb.query(download("scales", "parquet"), "SELECT typeof(a), a, typeof(b), b = 0.00012 FROM t"))
                .containsExactly("DECIMAL(5,0)|12000|DECIMAL(5,5)|true");
    }

    @Test
    void parquetKeepsTimesOfAnyEra() throws Exception {
        assertThat(DuckDb.query(download("times", "parquet"), "SELECT * EXCLUDE (_op, id, span) FROM t"))
                .containsExactly(
                        "0044-03-15 (BC)|24:00:00|0001-12-31 (BC) 23:59:59.5|0044-03-15 (BC) 12:00:00+00",
                        "1582-10-10|10:00:00.000777|1969-12-31 23:59:59.999999|2006-08-05 07:59:55+00",
                        "infinity|00:00:00|-infinity|infinity",
                        "10000-01-01|null|12345-01-01 00:00:00|-infinity");
    }

    @Test
    void parquetKeepsTextAndBytes() throws Exception {
        assertThat(DuckDb.query(download("texts", "parquet"), "SELECT \"a\"\"b, c.d\", hex(bin), doc, padded FROM t"))
                .isEqualTo(db.strings("""
                        SELECT array_to_string(
                          ARRAY["a""b, c.d", upper(encode(bin, 'hex')), doc::text, rpad(padded, 3)], '|', 'null')
                        FROM texts ORDER BY id"""));
    }

    @Test
    void parquetTellsArraysApart() throws Exception {
        byte[] parquet = download("arrays", "parquet");

        assertThat(DuckDb.query(
                        parquet,
                        "SELECT len(words), words[1] IS NULL, array_to_string(words, '+') FROM t WHERE id <> 4"))
                .containsExactly("null|true|null", "0|true|", "1|false|", "1|false|NULL", "3|false|a]\"b+\\+{,}");
        assertThat(DuckDb.query(parquet, "SELECT len(words), words[1] FROM t WHERE id = 4"))
                .containsExactly("1|null");
        assertThat(DuckDb.query(parquet, "SELECT grid, _unfit, moods[2], hex(bins[1]), days[2] FROM t WHERE id < 3"))
                .containsExactly(
                        "null|{\"grid\":[[1,2],[3,null]]}|a \"b\", c|00FF|infinity", "[7]|null|null|null|null");
    }

    private byte[] download(String table, String format) {
        String entity = unique(table);
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","delta":{"method":"NONE"}}""", connection, table).expect(201);
        String subscription = "/subscriptions/" + entity + "/reader";
        byte[] file =
                api.post(subscription + "/delta?format=" + format).expect(200).bytes();
        assertThat(api.get(subscription + "/recovery?format=" + format)
                        .expect(200)
                        .bytes())
                .isEqualTo(file);
        return file;
    }
}
