package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Programs;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's shell and DuckDB recipes as they are printed. */
class RecipesIT extends ServiceTest {
    private static final Path RECIPES = Path.of("docs/recipes");
    private static final String CONTENT = "SELECT id || ':' || amount FROM %s ORDER BY id, amount";

    @TempDir
    private Path folder;

    private String entity;

    @BeforeEach
    void defineEntity() {
        entity = unique("orders");
        db.execute("""
                CREATE TABLE %1$s (id int PRIMARY KEY, amount numeric(30, 5));
                INSERT INTO %1$s VALUES (1, 1), (2, 2), (3, 1234567890123456789012345.12345)
                """.formatted(entity));
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","delta":{"method":"TRIGGER"}}
                """, connection, entity).expect(201);
    }

    @Test
    void aRunThatWasNeverStoredComesBeforeTheNewOne() throws IOException {
        api.post(subscription() + "/delta").expect(200);
        db.execute("DELETE FROM " + entity + " WHERE id = 2");

        assertThat(fetch(entity, "ndjson").status()).isZero();
        assertThat(fetch(entity, "ndjson").status()).isZero();

        assertThat(landing().toFile().list())
                .containsExactlyInAnyOrder("000000000001.replace.ndjson", "000000000002.delta.ndjson");
        assertThat(Files.readAllLines(landing().resolve("000000000001.replace.ndjson")))
                .hasSize(3);
        assertThat(Response.parse(Files.readString(landing().resolve("000000000002.delta.ndjson"))))
                .isEqualTo(Response.parse("{\"id\":2,\"_op\":\"D\"}"));
        assertThat(api.get(subscription()).text("/unconfirmedRuns")).isEqualTo("0");
    }

    @Test
    void aProblemIsShownAndNotStoredAsRows() throws IOException {
        Outcome outcome = fetch("no_such_entity", "ndjson");

        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.output()).contains("answered 404", "\"detail\"");
        assertThat(landing()).isEmptyDirectory();
    }

    @Test
    void duckDbFollowsDeltasAndReplacingRuns() throws IOException, SQLException {
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
            changeAndFetch("SELECT 1");
            applyAndCompare(duck);

            changeAndFetch("UPDATE %1$s SET amount = 10 WHERE id = 1; DELETE FROM %1$s WHERE id = 2");
            changeAndFetch("DELETE FROM %1$s WHERE id = 1; INSERT INTO %1$s VALUES (2, 20)");
            applyAndCompare(duck);
            applyAndCompare(duck);

            changeAndFetch("INSERT INTO %s VALUES (4, 4)");
            api.post(subscription() + "/reinit").expect(200);
            changeAndFetch("DELETE FROM %s WHERE id IN (2, 4)");
            changeAndFetch("INSERT INTO %s VALUES (5, 5)");
            applyAndCompare(duck);
        }
    }

    @Test
    void anEmptyDeltaLeavesNoFileInAnyFormat() throws IOException {
        for (String format : List.of("ndjson", "csv", "parquet")) {
            assertThat(fetch(entity, format).status()).isZero();
        }

        assertThat(landing().toFile().list()).containsExactly("000000000001.replace.ndjson");
    }

    @Test
    void duckDbFollowsACompositeKey() throws IOException, SQLException {
        db.execute("ALTER TABLE %1$s DROP CONSTRAINT %1$s_pkey, ADD PRIMARY KEY (id, amount)".formatted(entity));
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","delta":{"method":"COMPARE"}}""", connection, entity).expect(200);

        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
            changeAndFetch("INSERT INTO %s VALUES (1, 2), (1, 3)");
            applyAndCompare(duck, "'id', 'amount'");
            changeAndFetch("DELETE FROM %1$s WHERE (id, amount) = (1, 2); INSERT INTO %1$s VALUES (2, 1)");
            applyAndCompare(duck, "'id', 'amount'");
        }
    }

    private record Outcome(int status, String output) {}

    private Outcome fetch(String name, String format) throws IOException {
        Programs.require("curl");
        ProcessBuilder script = new ProcessBuilder(
                        Programs.require("sh").toString(),
                        RECIPES.resolve("delta.sh").toString(),
                        name,
                        "nightly",
                        landing().toString(),
                        format)
                .redirectErrorStream(true);
        script.environment().put("TIDEMARK_URL", api.origin());
        script.environment().put("no_proxy", "127.0.0.1");
        script.environment().remove("TIDEMARK_KEY");
        Process process = script.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Outcome(process.onExit().join().exitValue(), output);
    }

    private void changeAndFetch(String sql) throws IOException {
        db.execute(sql.formatted(entity));
        Outcome outcome = fetch(entity, "parquet");
        assertThat(outcome.status()).as(outcome.output()).isZero();
    }

    private void applyAndCompare(Connection duck) throws IOException, SQLException {
        applyAndCompare(duck, "'id'");
    }

    private void applyAndCompare(Connection duck, String key) throws IOException, SQLException {
        List<String> copy = new ArrayList<>();
        try (Statement statement = duck.createStatement()) {
            statement.execute(Files.readString(RECIPES.resolve("apply.sql"))
                    .replace("['id']", "[" + key + "]")
                    .replace("'orders/", "'" + landing() + "/"));
            ResultSet rows = statement.executeQuery(CONTENT.formatted("orders"));
            while (rows.next()) {
                copy.add(rows.getString(1));
            }
        }
        assertThat(copy).isEqualTo(db.strings(CONTENT.formatted(entity)));
    }

    private Path landing() {
        return folder.resolve("landing zone");
    }

    private String subscription() {
        return "/subscriptions/" + entity + "/nightly";
    }
}
