package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import dev.tidemark.input.Json;
import dev.tidemark.rows.KeyRange;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.SourceLimits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.util.unit.DataSize;
import tools.jackson.databind.JsonNode;

/** Connections, discovery and queries, as users get them wrong. */
class MysqlDefinitionIT extends MysqlTestBase {

    @ParameterizedTest
    @CsvSource({
        "?sslMode=PREFERRED, '', does not understand",
        "?sslMode=verify-full, '', serverSslCert",
        "_nowhere, '', no such database",
        "'', wrong, refused the login"
    })
    void aConnectionThatCannotWorkSaysWhy(String urlEnding, String password, String cause) {
        String broken = connection(ConnectionSettings.jdbc(mysql.settings().url() + urlEnding, "root", password));

        assertThat(api.get("/connections/" + broken + "/tables").expect(503).detail())
                .contains(cause);
    }

    @Test
    void aSessionThatHasJustEndedIsNotLentAgain() throws SQLException {
        Duration patience = Duration.ofMinutes(1);
        MysqlSource source = new MysqlSource(
                "own", mysql.settings(), new SourceLimits(patience, patience, patience, DataSize.ofMegabytes(1)));
        try {
            try (Connection connection = source.dataSource().getConnection()) {
                long ended =
                        connection.unwrap(org.mariadb.jdbc.Connection.class).getThreadId();
                sql("KILL " + ended);
                await().until(() -> mysql.strings("SELECT ID FROM information_schema.PROCESSLIST WHERE ID = " + ended)
                        .isEmpty());
            }

            assertThatNoException().isThrownBy(source::ping);
        } finally {
            source.close();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            second statement  | SELECT * FROM $t; DELETE FROM $t
            does not start    | DELETE FROM $t
            did not open      | SELECT * FROM $t) a, (SELECT 1
            executable        | SELECT * FROM $t /*! ) a, (SELECT 1 */
            nowhere           | SELECT nowhere FROM $t
            """)
    void aQueryMustBeOneSelect(String cause, String query) {
        sql(TABLE);
        String entity =
                Json.write(Map.of("connection", asRoot, "query", named(query), "delta", Map.of("method", "NONE")));

        assertThat(api.put("/entities/" + name, entity).expect(422).detail()).contains(cause);
    }

    @Test
    void aMissingTableNamesTheConnectionsOwnList() {
        assertThat(put(asRoot, TRIGGER).expect(422).detail()).contains("GET /api/v1/connections/" + asRoot + "/tables");
    }

    @Test
    void aSnapshotReadsKeyRanges() {
        sql(
                "CREATE TABLE $t_b (a int, b int, PRIMARY KEY (a, b))",
                "INSERT INTO $t_b VALUES (1, 1), (1, 3), (2, 1), (2, 3)");

        List<String> key = List.of("a", "b");
        try (Snapshot snapshot = sources.get(asRoot).snapshot(new Origin.Table(name + "_b"), new Cancellation())) {
            RowCursor rows = snapshot.read(Selection.of(key, List.of())
                    .inKeyOrder(key, List.of())
                    .within(new KeyRange(List.of("1", "1"), List.of("2", "1"))));
            List<String> read = new ArrayList<>();
            while (rows.next()) {
                read.add(rows.text(0) + rows.text(1));
            }
            assertThat(read).containsExactly("13", "21");
        }
    }

    @Test
    void discoveryListsTablesWithTheirKeysAndHidesTheLogs() {
        sql(TABLE);
        follow(TRIGGER.replace("$t", name.toUpperCase(Locale.ROOT)));

        List<JsonNode> tables = api.items("/connections/" + asRoot + "/tables");

        assertThat(tables.toString()).doesNotContain("tidemark_");
        assertThat(tables)
                .filteredOn(table -> table.get("name").asString().endsWith("." + name))
                .singleElement()
                .satisfies(table -> assertThat(table.get("key").toString()).isEqualTo("[\"id\"]"));
    }
}
