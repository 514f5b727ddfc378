package dev.tidemark.sink.postgres.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.sink.TargetTest;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.support.TestDatabase;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A mirror follows its source's columns, and writes into what users build around it. */
class MirrorSchemaIT extends TargetTest {
    @Test
    void followsDefaultsRenamesAndEveryChangeOfType() {
        Feed feed = loaded(
                "id text PRIMARY KEY, at timestamp, flag boolean, n bigint, code text, price numeric(6,2), old text",
                "('01', '2020-06-01 12:00', true, 5, 'x7', 1.25, 'a')");

        feed.change("""
                ALTER TABLE %s ALTER at TYPE timestamptz USING at AT TIME ZONE 'Europe/Berlin', ALTER flag TYPE int USING flag::int,
                    ALTER n TYPE smallint, ALTER code TYPE int USING substr(code, 2)::int, ALTER price TYPE numeric(6,1),
                    ALTER id TYPE int USING id::int, ADD five int DEFAULT 5;
                ALTER TABLE %s RENAME old TO new
                """).load();
        assertEqual(feed, "id, at, flag, n, code, price, five, new");

        feed.change("ALTER TABLE %s ADD blank date").load();
        assertEqual(feed, "id, blank");
    }

    @Test
    void anAppendedTableKeepsItsHistoryThroughAChangeOfType() {
        Feed feed = feed(
                        "id int PRIMARY KEY, flag boolean, price numeric(6,2)",
                        "\"delta\":{\"method\":\"NUMERIC\",\"field\":\"id\",\"type\":\"ADDITIVE\",\"guard\":false}",
                        "{}")
                .change("INSERT INTO %s VALUES (1, true, 1.25)");
        feed.putTarget(
                        "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\",\"mode\":\"APPEND\"}",
                        warehouse, feed.name)
                .expect(201);
        feed.load();
        feed.change(
                        "ALTER TABLE %s ALTER flag TYPE int USING flag::int, ALTER price TYPE int; INSERT INTO %s VALUES (2, 7, 2)")
                .load();

        assertThat(lines(dwh, "SELECT *, pg_typeof(price) FROM " + feed.name + " ORDER BY id"))
                .containsExactly("1 1 1.25 numeric", "2 7 2 numeric");
    }

    @Test
    void viewsOutliveAWidenedColumnWithTheirPrivileges() {
        Feed feed = loaded("id int PRIMARY KEY, name varchar(3), doc jsonb", "(1, 'abc', '{\"a\":1}')");
        assertThat(dwh.string("SELECT pg_typeof(name) FROM " + feed.name)).isEqualTo("text");
        TestDatabase analyst = dwh.newRole();
        String outsider = dwh.newRole().user();
        // The first release gave the column the source's limit.
        dwh.execute("""
                ALTER TABLE %1$s ALTER name TYPE varchar(3);
                CREATE SCHEMA %1$s;
                CREATE VIEW %1$s.inner_view WITH (security_barrier) AS SELECT id, name FROM %1$s WHERE doc ? 'a';
                CREATE VIEW %1$s."Top view" AS SELECT upper(v.name) AS name FROM %1$s.inner_view v JOIN %1$s USING (id, name);
                COMMENT ON VIEW %1$s.inner_view IS 'it''s mine'; COMMENT ON COLUMN %1$s.inner_view.name IS 'a name';
                GRANT SELECT (id) ON %1$s.inner_view TO %2$s; GRANT SELECT ON %1$s."Top view" TO %2$s WITH GRANT OPTION;
                ALTER DEFAULT PRIVILEGES IN SCHEMA %1$s GRANT SELECT ON TABLES TO %3$s
                """.formatted(feed.name, analyst.user(), outsider));
        String views = """
                SELECT relname, relowner, reloptions, relacl, obj_description(oid), attname, attacl, col_description(oid, attnum)
                FROM pg_class JOIN pg_attribute ON attrelid = oid WHERE relnamespace = '%s'::regnamespace ORDER BY relname, attnum
                """.formatted(feed.name).replace("relacl", "coalesce(relacl, acldefault('r', relowner))");
        List<String> before = lines(dwh, views);

        feed.change("ALTER TABLE %s ALTER name TYPE varchar(9); UPDATE %s SET name = 'abcdef'")
                .load();

        assertThat(lines(dwh, "TABLE " + feed.name + ".\"Top view\"")).containsExactly("ABCDEF");
        assertThat(lines(dwh, views)).isEqualTo(before);
    }

    @Test
    void aViewThatCannotBeRebuiltIsNamedAndStopsOnlyWhatWouldBeRounded() {
        Feed feed = loaded("id int PRIMARY KEY, n int", "(1, 1)");
        dwh.execute("CREATE MATERIALIZED VIEW %1$s_report AS TABLE %1$s".formatted(feed.name));

        feed.change("ALTER TABLE %s ALTER n TYPE bigint; UPDATE %s SET n = 2").load();
        assertThat(lines(dwh, "TABLE " + feed.name)).containsExactly("1 2");
        assertThat(feed.target().at("/warnings/0").asString()).contains("'n'", feed.name + "_report");

        feed.change("ALTER TABLE %s ALTER n TYPE numeric(12,2)").run("DELTA");
        assertThat(feed.apply().expect(422).detail()).contains("'n'", feed.name + "_report");
    }

    @Test
    void aWithdrawnColumnIsClearedButNotOneThatTidemarkNeverWrote() {
        Feed feed = feed(
                        "id int PRIMARY KEY, name text, email text, note text",
                        TRIGGER,
                        "{\"columns\":[\"name\",\"email\"]}")
                .change("INSERT INTO %s VALUES (1, 'Ann', 'ann@example.com', 'theirs')");
        dwh.execute(
                "CREATE TABLE " + feed.name + " (id int PRIMARY KEY, name text, email text, note text DEFAULT 'mine')");
        mirror(feed);
        feed.load();

        api.put(feed.path + "?reinit=true", "{\"columns\":[\"name\"]}").expect(200);
        feed.load();

        assertThat(lines(dwh, "TABLE " + feed.name)).containsExactly("1 Ann - mine");
    }

    @Test
    void aMaskAlsoClearsWhatItsColumnLeftUnderAnEarlierName() {
        Feed feed = loaded("id int PRIMARY KEY, mail text, \"Note\" text", "(1, 'ann@example.com', 'kept')");
        feed.change("ALTER TABLE %s RENAME mail TO contact; ALTER TABLE %s RENAME \"Note\" TO note")
                .load();

        api.put(
                        "/entities/" + feed.name,
                        "{\"connection\":\"%s\",\"table\":\"%s\",%s,\"mask\":{\"contact\":\"NULL\"}}",
                        connection,
                        feed.name,
                        TRIGGER)
                .expect(200);
        feed.apply().expect(409, "NOT_LOADED");

        assertThat(lines(dwh, "TABLE " + feed.name)).containsExactly("1 - - - kept");
    }

    @Test
    void aRenamedKeyColumnIsRenamedUnderItsViews() {
        Feed feed = loaded("tenant int, id int, v text, PRIMARY KEY (tenant, id)", "(1, 1, 'a'), (1, 2, 'b')");
        dwh.execute("CREATE VIEW %1$s_view AS TABLE %1$s".formatted(feed.name));
        api.delete(feed.path).expect(200);
        feed.change("ALTER TABLE %s RENAME id TO number; DELETE FROM %s WHERE number = 2");
        api.put("/entities/" + feed.name, "{\"connection\":\"%s\",\"table\":\"%s\",%s}", connection, feed.name, TRIGGER)
                .expect(200);
        api.put(feed.path, "{}").expect(201);

        mirror(feed);
        feed.load();

        assertEqual(feed, "tenant, number, v");
        assertThat(lines(dwh, "TABLE " + feed.name + "_view")).containsExactly("1 1 a");
    }

    @Test
    void aRefusedLoadGoesInWithItsCorrectionAndARefusedColumnMayBeDropped() {
        Feed feed = feed("id int PRIMARY KEY, v text").change("INSERT INTO %s VALUES (1, 'too long'), (2, 'b')");
        dwh.execute("CREATE TABLE " + feed.name + " (id int PRIMARY KEY, v varchar(3))");
        mirror(feed);
        feed.run("DELTA");
        feed.apply().expect(422);
        feed.change("UPDATE %s SET v = 'still too long' WHERE id = 1").run("DELTA");
        assertThat(feed.apply().expect(422).detail()).contains("offset 2:1:1");
        feed.change("UPDATE %s SET v = 'a' WHERE id = 1").load();
        assertThat(lines(dwh, "TABLE " + feed.name + " ORDER BY id")).containsExactly("1 a", "2 b");

        feed.change("INSERT INTO %s VALUES (3, 'too long')").run("DELTA");
        feed.change("ALTER TABLE %s DROP v; INSERT INTO %s VALUES (4)").run("DELTA");
        feed.apply().expect(422);
        feed.load();

        assertThat(lines(dwh, "SELECT id FROM " + feed.name + " ORDER BY id")).containsExactly("1", "2", "3", "4");
    }

    @Test
    void aColumnThatComesBackShowsNoValueThatAnEarlierSubscriptionWrote() {
        Feed feed = loaded("id int PRIMARY KEY, note text", "(1, 'old')");
        api.delete(feed.path).expect(200);
        feed.change("ALTER TABLE %s DROP note");
        api.put(feed.path).expect(201);
        mirror(feed);
        feed.load();

        feed.change("ALTER TABLE %s ADD note text").load();

        assertEqual(feed, "id, note");
    }

    @Test
    void anIdentityColumnOutsideTheKeyFollowsTheSource() {
        Feed feed =
                feed("id int PRIMARY KEY, n int, v text").change("INSERT INTO %s VALUES (1, 10, 'a'), (2, 20, 'b')");
        dwh.execute("CREATE TABLE " + feed.name
                + " (id int PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY, v text, remark text)");
        mirror(feed);
        feed.load();
        dwh.execute("UPDATE " + feed.name + " SET remark = 'mine'");

        feed.change("UPDATE %s SET v = upper(v), n = 10 * id * id; INSERT INTO %s VALUES (3, 30, 'c')")
                .load();

        assertThat(lines(dwh, "TABLE " + feed.name + " ORDER BY id"))
                .containsExactly("1 10 A mine", "2 40 B mine", "3 30 c -");
    }

    @ParameterizedTest
    @CsvSource({"text, NO ACTION", "text NOT NULL, NO ACTION", "text, CASCADE", "varchar(20) NOT NULL, CASCADE"})
    void uniqueValuesMayMoveBetweenRows(String phone, String onDelete) {
        Feed feed = feed("id int PRIMARY KEY, phone text").change("INSERT INTO %s VALUES (1, 'a'), (2, 'b')");
        dwh.execute("""
                CREATE TABLE %1$s (id int PRIMARY KEY, phone %2$s UNIQUE, remark text);
                CREATE TABLE %1$s_calls (id int REFERENCES %1$s ON DELETE %3$s)
                """.formatted(feed.name, phone, onDelete));
        mirror(feed);
        feed.load();
        dwh.execute("UPDATE %1$s SET remark = 'mine'; INSERT INTO %1$s_calls VALUES (1), (2)".formatted(feed.name));
        String rows = "SELECT * FROM %1$s JOIN %1$s_calls USING (id) ORDER BY id".formatted(feed.name);

        feed.change("UPDATE %s SET phone = translate(phone, 'ab', 'bc')").load();
        assertThat(lines(dwh, rows)).containsExactly("1 b mine", "2 c mine");
        feed.change("UPDATE %s SET phone = translate(phone, 'bc', 'cb')").load("FULL");
        assertThat(lines(dwh, rows)).containsExactly("1 c mine", "2 b mine");

        feed.change("UPDATE %s SET phone = 'same'").run("DELTA");
        assertThat(feed.apply().expect(422).detail()).contains("must be unique");
    }

    private Feed loaded(String columns, String rows) {
        Feed feed = feed(columns).change("INSERT INTO %s VALUES " + rows);
        mirror(feed);
        feed.load();
        return feed;
    }

    private void mirror(Feed feed) {
        feed.putTarget("{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\"}", warehouse, feed.name)
                .expect(201);
    }

    private void assertEqual(Feed feed, String columns) {
        String typed = Stream.of(columns.split(", "))
                .map(column -> column + ", pg_typeof(" + column + ")")
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + feed.name));
        assertThat(lines(dwh, typed)).isNotEmpty().isEqualTo(lines(db, typed));
    }
}
