package dev.tidemark.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.source.mysql.TestMysql;
import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.TestDatabase;
import dev.tidemark.support.Unique;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Rows near the limit, in a service with the heap that the manual names. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class LargeRowsIT {
    private final TestDatabase state = TestDatabase.create();
    private final TestDatabase db = TestDatabase.create();
    private final TestMysql mysql = TestMysql.create();
    private final ServiceProcess service = ServiceProcess.on(state)
            .withJvmOption("-Xmx256m")
            .withConnection("pg", db)
            .with("tidemark.connections.pg.target", true)
            .with("tidemark.connections.my.url", mysql.settings().url())
            .with("tidemark.connections.my.username", mysql.user())
            .start();
    private final Api api = service.api();

    @AfterAll
    void stop() {
        try (state;
                db;
                service) {
            assertThat(service.log()).doesNotContain("OutOfMemoryError");
        }
    }

    @Test
    void aValueThatSwellsAsJsonIsRefusedByName() {
        db.execute("""
                CREATE TABLE controls AS SELECT 1 AS id, repeat(chr(1), 15000000) AS body;
                CREATE TABLE digits AS SELECT 1 AS id, array_fill(1e130000, ARRAY[2000]) AS body""");
        mysql.execute(
                "CREATE TABLE controls (id int, body longtext)",
                "INSERT INTO controls VALUES (1, REPEAT(CHAR(1), 15000000))");

        assertRefused("pg", "controls", "");
        assertRefused("pg", "controls", "\"mask\":{\"body\":\"HASH\"},");
        assertRefused("pg", "digits", "");
        assertRefused("my", "controls", "");
    }

    @Test
    void aRowAboveTheLimitNamesItsColumnAndHowToFindIt() {
        db.execute(
                "CREATE TABLE wide AS SELECT i AS id, 'secret' AS note, repeat('x', 17000000 * (i - 1)) AS body, 'end' AS last FROM generate_series(1, 2) i");
        mysql.execute(
                "CREATE TABLE wide (id int, note text, body longtext)",
                "INSERT INTO wide VALUES (1, 'secret', ''), (2, 'secret', REPEAT('x', 17000000))");

        String order = assertRefused("pg", "wide", "").replaceFirst(".* (ORDER BY .* LIMIT 1).*", "$1");
        assertThat(db.number("SELECT id FROM wide " + order)).isEqualTo(2);
        db.execute("DELETE FROM wide WHERE id = 1");
        assertRefused("pg", "wide", "");
        assertThat(assertRefused("my", "wide", "")).contains("LENGTH(`body`)");
    }

    @Test
    void theLargestValuesThatAreTakenArriveInEveryFormat() {
        db.execute("""
                CREATE TABLE fitting AS
                SELECT 1 AS id, repeat(chr(1), 4000000) AS body, NULL::bytea AS bytes
                UNION ALL SELECT 2, NULL, repeat('x', 16000000)::bytea""");
        String entity = define("pg", "fitting", "");

        for (String format : List.of("ndjson", "csv", "parquet")) {
            Response run = api.post("/subscriptions/" + entity + "/reader/delta?format=" + format)
                    .expect(200);
            Response export =
                    api.get("/entities/" + entity + "/export?format=" + format).expect(200);
            int least = format.equals("parquet") ? 500 : 36_000_000;
            assertThat(List.of(run.bytes().length, export.bytes().length)).allMatch(length -> length > least);
        }
        assertThat(api.get("/entities/" + entity + "/preview").text("/items/0/body"))
                .hasSize(4_000_000);

        String target = "/subscriptions/" + entity + "/reader/target";
        api.put(target, "{\"kind\":\"TABLE\",\"connection\":\"pg\",\"table\":\"mirrored\"}")
                .expect(201);
        api.post(target + "/apply").expect(200);
        assertThat(db.number("SELECT count(*) FROM fitting f JOIN mirrored m ON f.body = m.body OR f.bytes = m.bytes"))
                .isEqualTo(2);
    }

    private String assertRefused(String connection, String table, String fields) {
        String entity = define(connection, table, fields);
        List<Response> answers = List.of(
                api.post("/subscriptions/" + entity + "/reader/delta"),
                api.get("/entities/" + entity + "/preview"),
                api.get("/entities/" + entity + "/export"));
        assertThat(answers)
                .allSatisfy(answer -> assertThat(answer.expect(413, "TOO_LARGE").detail())
                        .contains("column 'body'")
                        .doesNotContain("secret"));
        return answers.get(0).detail();
    }

    private String define(String connection, String table, String fields) {
        String entity = Unique.name(table);
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","key":["id"],%s"delta":{"method":"COMPARE"}}""", connection, table, fields).expect(201);
        return entity;
    }
}
