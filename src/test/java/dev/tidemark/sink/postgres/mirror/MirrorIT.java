package dev.tidemark.sink.postgres.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Json;
import dev.tidemark.sink.TargetTest;
import dev.tidemark.support.Response;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MirrorIT extends TargetTest {
    private static final String ADDITIVE =
            "\"delta\":{\"method\":\"NUMERIC\",\"field\":\"id\",\"type\":\"ADDITIVE\",\"guard\":false}";

    @Test
    void keepsEveryTypeAndValue() {
        Feed feed = feed("""
                id int PRIMARY KEY, n numeric(30,5), free numeric, f8 float8, f4 real, b boolean, t text, v varchar(9), c char(3),
                d date, tm time, tz timetz, ts timestamp(3), tstz timestamptz, i interval, bin bytea, j json, jb jsonb, u uuid,
                texts text[], grid int[], bins bytea[], days date[], docs jsonb[], boxes box[], words tsvector, span int4range
                """).change("""
                INSERT INTO %s VALUES
                (1, 1234567890123456789012345.67890, 1.500, 0.30000000000000004, 1e-30, true, E'"q" \\\\N \\\\. \\t\\n\\r\\x01 größe 🚚', '\\N', 'a',
                 '0044-03-15 BC', '24:00:00', '10:00+05:30', '0001-01-01 10:00:00.123 BC', '10000-01-01 00:00:00.000001+00',
                 '-1 year 2 days -00:00:03.5', '\\x005c0aff', '{"b": 1,  "b": "\\n"}', '{"a": [1.10, null]}', gen_random_uuid(),
                 ARRAY['', NULL, 'NULL', 'a,b', '{"}', E'\\\\\\t\\n'], '{{1,2},{3,NULL}}', ARRAY['\\x5c22'::bytea, NULL, ''],
                 '{"0044-03-15 BC",infinity}', ARRAY['{"a": "\\""}'::jsonb], '{(1,1),(0,0);(2,2),(1,1)}', 'its'::tsvector || 'b:1', '[1,5)'),
                (2, 'NaN', 'NaN', '-0', '-Infinity', false, '', '', '', '1582-10-10', '00:00:00.000001', NULL, 'infinity', '-infinity',
                 '0', '', 'null', '"x"', NULL, '{}', '{}', '{}', '{}', '{}', '{}', '', 'empty');
                INSERT INTO %s (id) VALUES (3);
                INSERT INTO %s (id, t, bin) VALUES (4, repeat(E'large\\t', 50000), repeat('x', 300000)::bytea)
                """);
        mirror(feed, "OVERWRITE").expect(201);

        feed.load();
        assertMirrored(feed);
        String types =
                "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attnum > 0 AND attrelid = '"
                        + feed.name + "'::regclass ORDER BY attnum";
        assertThat(lines(dwh, types))
                .isEqualTo(lines(db, types).stream()
                        .map(line -> line.replace("character varying(9)", "text"))
                        .toList());

        feed.change("UPDATE %s SET id = id + 10 WHERE id > 1; UPDATE %s SET free = 1.5 WHERE id = 1")
                .load();
        assertMirrored(feed);
    }

    @Test
    void typesThatTheTargetLacksAndMasksBecomeText() {
        db.execute(
                "CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE TYPE shared AS ENUM ('x'); CREATE DOMAIN year AS int");
        dwh.execute("CREATE TYPE shared AS ENUM ('x')");
        Feed feed = feed(
                "id int PRIMARY KEY, m mood, ms mood[], s shared, y year, pin int",
                TRIGGER + ",\"mask\":{\"pin\":\"HASH\"}",
                "{}");
        mirror(feed, "OVERWRITE").expect(201);
        feed.change("INSERT INTO %s VALUES (1, 'ok', '{sad,ok}', 'x', 2006, 1234)")
                .load();

        assertThat(lines(
                        dwh,
                        "SELECT m, ms, pg_typeof(m), pg_typeof(ms), pg_typeof(s), pg_typeof(y), pg_typeof(pin), pin <> '1234' FROM "
                                + feed.name))
                .containsExactly("ok {sad,ok} text text[] shared integer text t");
    }

    @Test
    void followsColumnsThatAreAddedWidenedAndDropped() {
        Feed feed =
                feed("id int PRIMARY KEY, amount numeric(6,2), old text", "\"delta\":{\"method\":\"COMPARE\"}", "{}");
        mirror(feed, "OVERWRITE").expect(201);
        feed.change("INSERT INTO %s VALUES (1, 1.25, 'kept')").load();

        feed.change("""
                ALTER TABLE %s ALTER amount TYPE numeric(9,4), ADD "Größe ""x"" ?" text, DROP old;
                INSERT INTO %s VALUES (2, 12345.6789, 'new')
                """).load();

        assertThat(lines(dwh, "TABLE " + feed.name + " ORDER BY id"))
                .containsExactly("1 1.2500 kept -", "2 12345.6789 - new");
    }

    @Test
    void aReplacingRunWritesOnlyWhatDiffersAndLeavesOwnColumns() {
        Feed feed = feed("id int PRIMARY KEY, doc json, twice int");
        dwh.execute("""
                CREATE TABLE %1$s ("ID" bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, twice int GENERATED ALWAYS AS ("ID" * 2) STORED,
                                   remark text DEFAULT 'mine');
                INSERT INTO %1$s ("ID") OVERRIDING SYSTEM VALUE VALUES (99)
                """.formatted(feed.name));
        assertThat(mirror(feed, "OVERWRITE").expect(201).text("/warnings/0")).contains("replaces");
        feed.change("INSERT INTO %s VALUES (1, '{}'), (2, '{}')").load();
        String written = "SELECT xmin FROM " + feed.name + " WHERE \"ID\" = 1";
        String before = dwh.string(written);

        feed.change("UPDATE %s SET doc = '[]' WHERE id = 2").load("FULL");

        assertThat(lines(dwh, "TABLE " + feed.name + " ORDER BY 1")).containsExactly("1 2 mine {}", "2 4 mine []");
        assertThat(dwh.string(written)).isEqualTo(before);

        feed.change("TRUNCATE %s").load("FULL");
        assertThat(lines(dwh, "TABLE " + feed.name)).isEmpty();
    }

    @Test
    void aFullRunWithItsOwnColumnsLeavesTheOthers() {
        Feed feed =
                feed("id int PRIMARY KEY, a text, b text").change("INSERT INTO %s VALUES (1, 'a', 'b'), (2, 'a', 'b')");
        mirror(feed, "OVERWRITE").expect(201);
        feed.load();
        feed.change("UPDATE %s SET a = 'A', b = 'B'");

        api.post(
                        feed.path + "/runs",
                        "{\"type\":\"FULL\",\"columns\":[\"a\"],\"filters\":[{\"field\":\"id\",\"op\":\"EQ\",\"value\":1}]}")
                .expect(201);
        feed.apply().expect(200);

        assertThat(lines(dwh, "TABLE " + feed.name + " ORDER BY 1")).containsExactly("1 A b", "2 a b");
    }

    @Test
    void noRepeatOrFullRunAppendsARowTwice() {
        for (String columns : List.of("id int PRIMARY KEY, doc json", "id int, doc json")) {
            Feed feed = feed(columns, ADDITIVE, "{}").change("INSERT INTO %s VALUES (1, '{}')");
            assertThat(mirror(feed, "OVERWRITE").expect(422).detail()).contains("APPEND");
            mirror(feed, "APPEND").expect(201);
            feed.load();
            feed.change("INSERT INTO %s VALUES (2, '{}'), (4, NULL)").load();

            // Rows that the pointer has passed: one that is new, and where there is no key, a twin of an old one.
            feed.change("INSERT INTO %s VALUES (3, '{}'), (2, '{}') ON CONFLICT DO NOTHING")
                    .load("REPEAT");
            assertMirrored(feed);
            api.post(
                            feed.path + "/runs",
                            "{\"type\":\"FULL\",\"filters\":[{\"field\":\"id\",\"op\":\"GT\",\"value\":1}]}")
                    .expect(201);
            feed.apply().expect(200);
            assertMirrored(feed);
            feed.change("INSERT INTO %s VALUES (5, '{}')").load("FULL");
            feed.load();
            assertMirrored(feed);
        }
    }

    @Test
    void theDeltaBehindAFullRunAppendsNothingAgain() {
        Feed feed = feed("id int PRIMARY KEY, v text").change("INSERT INTO %s VALUES (1, 'a')");
        mirror(feed, "APPEND").expect(201);
        feed.load();
        feed.change("INSERT INTO %s VALUES (2, 'b')").load("FULL");

        feed.change("UPDATE %s SET v = 'c' WHERE id = 1").load();

        assertThat(lines(dwh, "TABLE " + feed.name + " ORDER BY 1, 2")).containsExactly("1 a", "1 c", "2 b");
    }

    @Test
    void anEntityWithoutKeyIsReplacedByEachRun() {
        Feed feed = feed("v text", "\"delta\":{\"method\":\"NONE\"}", "{\"initMode\":\"FULL_EACH_RUN\"}");
        mirror(feed, "OVERWRITE").expect(201);
        feed.change("INSERT INTO %s VALUES ('a'), ('a'), ('b')").load();
        feed.change("DELETE FROM %s WHERE v = 'b'").load();
        assertMirrored(feed);
    }

    @Test
    void namesStayNamesAndTheChangeTimeIsAColumn() {
        Feed feed = feed(
                "\"Id %s\" int PRIMARY KEY, \"a'\"\"b\" text",
                TRIGGER, "{\"changeTimeField\":\"at\",\"operationField\":\"/1DH/OP\"}");
        String table = "\"New; schema\".\"Or.der \"\"%s\"\"\"";
        String body =
                Json.write(Map.of("kind", "table", "connection", warehouse.toUpperCase(Locale.ROOT), "table", table));
        assertThat(feed.putTarget(body).expect(201).text("/table")).isEqualTo(table);
        feed.putTarget(body.replace("New", "NEW")).expect(200);

        feed.change("INSERT INTO %s VALUES (1, 'x'), (2, 'y')").load();
        feed.change("DELETE FROM %s WHERE \"a'\"\"b\" = 'x'").load();

        assertThat(lines(dwh, "SELECT \"Id %s\", \"a'\"\"b\", at > now() - interval '1 hour' FROM " + table))
                .containsExactly("2 y t");
    }

    @Test
    void refusesATableThatDoesNotFit() {
        Feed feed = feed("id int PRIMARY KEY, amount numeric(12,4)");
        dwh.execute("CREATE DOMAIN cents AS numeric(12,2); CREATE DOMAIN price AS cents");
        Map.of(
                        "TABLE %s (id int, amount numeric PRIMARY KEY)", "unique index on exactly [id]",
                        "TABLE %s (id int PRIMARY KEY, amount price)", "exact",
                        "UNLOGGED TABLE %s (id int PRIMARY KEY)", "UNLOGGED",
                        "TABLE %s (id int PRIMARY KEY, amount numeric(12,2))", "exact",
                        "TABLE %s (id int PRIMARY KEY, other int NOT NULL)", "'other'",
                        "VIEW %s AS SELECT 1 AS id", "no table")
                .forEach((ddl, cause) -> {
                    String name = unique("misfit");
                    dwh.execute("CREATE " + ddl.formatted(name));
                    assertThat(into(feed, warehouse, name).expect(422).detail()).contains(cause);
                });
        for (String name : List.of("a.b.c", "tidemark_applied", "pg_catalog.x", "x".repeat(64), "\\\"")) {
            into(feed, warehouse, name).expect(422, "INVALID_DEFINITION");
        }
        assertThat(into(feed, connection(db.settings().asTarget()), feed.name)
                        .expect(422)
                        .detail())
                .contains("reads");
    }

    private Response into(Feed feed, String target, String table) {
        return feed.putTarget("{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\"}", target, table);
    }

    private Response mirror(Feed feed, String mode) {
        return feed.putTarget(
                "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"public.%s\",\"mode\":\"%s\"}",
                warehouse, feed.name, mode);
    }

    private void assertMirrored(Feed feed) {
        String rows = "SELECT ROW(whole.*)::text FROM " + feed.name + " whole ORDER BY 1";
        assertThat(dwh.strings(rows)).isNotEmpty().isEqualTo(db.strings(rows));
    }
}
