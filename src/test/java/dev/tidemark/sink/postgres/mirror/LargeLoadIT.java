package dev.tidemark.sink.postgres.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.sink.TargetTest;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Runs with many rows go in by binary COPY, which must store what text would. */
class LargeLoadIT extends TargetTest {
    private static final String MANY = "generate_series(10, 2100) n";

    @BeforeAll
    void recordCopies() {
        dwh.execute("""
                CREATE TABLE copies (target text, format text);
                CREATE FUNCTION note_copy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    INSERT INTO copies VALUES (TG_TABLE_NAME, substring(current_query() FROM 'FORMAT (\\w+)'));
                    RETURN NULL;
                END $$
                """);
    }

    @Test
    void keepsEveryValueOfTheCommonTypes() {
        Feed feed = mirrored("""
                id int PRIMARY KEY, i2 smallint, i8 bigint, n numeric(30,5), free numeric, f8 float8, f4 real, b boolean, t text,
                c char(3), d date, tm time, ts timestamp(3), tstz timestamptz, bin bytea, j json, jb jsonb, u uuid
                """).change("""
                INSERT INTO %s VALUES
                (1, -32768, -9223372036854775808, 1234567890123456789012345.67890, 1.500, 0.30000000000000004, 1e-30, true,
                 E'"q" \\\\N \\\\. \\t\\n\\r\\x01 größe 🚚', 'a', '0044-03-15 BC', '24:00:00', '0001-01-01 10:00:00.123 BC',
                 '10000-01-01 00:00:00.000001+00', '\\x005c0aff', '{"b": 1,  "b": "\\n"}', '{"a": [1.10, null]}', gen_random_uuid()),
                (2, 32767, 9223372036854775807, 'NaN', '-Infinity', '-0', '-Infinity', false, '', '', 'infinity', '00:00:00.000001',
                 'infinity', '-infinity', '', 'null', '"x"', 'ffffffff-ffff-ffff-ffff-ffffffffffff'),
                (3, 0, 0, 0, 'Infinity', 'NaN', 'NaN', NULL, repeat(E'large\\t', 50000), NULL, '-infinity', NULL,
                 '1969-12-31 23:59:59.999', NULL, repeat('x', 300000)::bytea, '1', '1', NULL);
                INSERT INTO %s (id, free, d, t) VALUES
                (4, 0.000, '5874897-12-31', repeat('plain', 50000)), (5, 1e1000, '4714-11-24 BC', NULL), (6, -1e-1000, NULL, NULL);
                INSERT INTO %s (id, i8, n, free, f8, f4, t, d, tm, tstz, u)
                SELECT n, hashtextextended(n::text, 0) >> mod(n, 64), hashint4(n) / 1000.0,
                       round(hashint4(n) * 10::numeric ^ (mod(n, 23) - 16), mod(n, 14)), hashint4(n) / 7e9, hashint4(n) / 7e9,
                       repeat('é', mod(n, 40)), date '2000-01-01' + hashint4(n) / 5000, time '00:00' + n * interval '41.00037 s',
                       to_timestamp(hashint4(n) * 3.000007), md5(n::text)::uuid
                FROM\s""" + MANY);

        feed.load();
        assertMirrored(feed);
        assertThat(copies(feed)).containsExactly("binary");

        feed.change("UPDATE %s SET free = -free, t = t || '.'").load();
        assertMirrored(feed);
    }

    @Test
    void aValueWithoutABinaryFormGoesInAsText() {
        Feed feed = mirrored("id int PRIMARY KEY, ts timestamp")
                .change("INSERT INTO %s SELECT n, '2006-08-04' FROM " + MANY)
                .change("UPDATE %s SET ts = '294276-12-31 23:59:59' WHERE id = 2000");

        feed.load();

        assertMirrored(feed);
        assertThat(copies(feed)).containsExactly("text");
    }

    @Test
    void aRefusedRowIsNamed() {
        Feed feed = mirrored("id int PRIMARY KEY, note text")
                .change("INSERT INTO %s SELECT n, repeat('fine', 200) FROM " + MANY)
                .change("UPDATE %s SET note = 'classified' WHERE id = 12");
        dwh.execute("ALTER TABLE " + feed.name + " ADD CONSTRAINT polite CHECK (note <> 'classified')");

        long run = feed.run("DELTA");

        assertThat(feed.apply().expect(422, "TARGET_ERROR").detail())
                .contains("'polite'", "offset " + run + ":")
                .doesNotContain("classified");
        assertThat(dwh.number("SELECT count(*) FROM " + feed.name)).isZero();
    }

    private Feed mirrored(String columns) {
        Feed feed = feed(columns);
        feed.putTarget("{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\"}", warehouse, feed.name)
                .expect(201);
        dwh.execute("CREATE TRIGGER noted AFTER INSERT ON " + feed.name + " EXECUTE FUNCTION note_copy()");
        return feed;
    }

    private List<String> copies(Feed feed) {
        return dwh.strings("SELECT format FROM copies WHERE target = '" + feed.name + "'");
    }

    private void assertMirrored(Feed feed) {
        String rows = "SELECT ROW(whole.*)::text FROM " + feed.name + " whole ORDER BY id";
        assertThat(dwh.strings(rows)).isNotEmpty().isEqualTo(db.strings(rows));
    }
}
