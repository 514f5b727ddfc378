package dev.tidemark.definition.entity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.engine.NumberedRows;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class EntityIT extends NumberedRows {

    @Test
    void aDefinitionAsUsersTypeItEqualsACleanOne() {
        Response clean = api.put("/entities/" + entity, """
                {"connection":"%s","table":"public.%s","key":["id"],"delta":{"method":"NONE"}}""", connection, table).expect(201);
        Response typed = api.header("Content-Type", "application/x-www-form-urlencoded")
                .put(
                        "/entities/" + entity,
                        "\uFEFF{\"connection\":\"%s\",\r\n\"table\":\"%s\",\"key\":[\"ID\"],\"delta\":{\"method\":\"none\"}}\r\n",
                        connection.toUpperCase(Locale.ROOT),
                        table.toUpperCase(Locale.ROOT))
                .expect(200);

        assertThat(typed.body())
                .isEqualTo(clean.body())
                .isEqualTo(api.get("/entities/" + entity).body());
        assertThat(clean.text("/key/0")).isEqualTo("id");
        assertThat(clean.text("/columns/1/name")).isEqualTo("note");
    }

    @Test
    void aWholeNumberMayHaveAFractionOfZero() {
        String definition = """
                {"connection":"%s","table":"%s","delta":{"method":"NUMERIC","field":"id","safetyUpper":%s}}""";
        Response whole = api.put("/entities/" + entity, definition, connection, table, "50")
                .expect(201);

        for (String spelling : List.of("50.0", "5e1", "5.0E+1")) {
            assertThat(api.put("/entities/" + entity, definition, connection, table, spelling)
                            .expect(200)
                            .body())
                    .isEqualTo(whole.body());
        }
        for (String other : List.of("50.5", "1e999999999", "1e-999999999")) {
            assertThat(api.put("/entities/" + entity, definition, connection, table, other)
                            .expect(400)
                            .detail())
                    .contains("safetyUpper", "whole number");
        }
        assertThat(api.put(reader, "{\"packageRows\":100.0}").expect(201).text("/packageRows"))
                .isEqualTo("100");
    }

    @Test
    void aDefinitionThatCannotWorkNamesItsCause() {
        db.execute("CREATE TABLE keyless (a int)");
        Map.of(
                        "\"table\":\"nope\",\"delta\":{\"method\":\"NONE\"}", "nope",
                        "\"table\":\"keyless\",\"delta\":{\"method\":\"NUMERIC\",\"field\":\"a\"}", "primary key",
                        "\"table\":\"keyless\",\"key\":[\"b\"],\"delta\":{\"method\":\"NONE\"}", "'b'",
                        "\"table\":\"keyless\",\"key\":[\"a\"],\"mask\":{\"a\":\"HASH\"},\"delta\":{\"method\":\"NONE\"}",
                                "masked",
                        "\"table\":\"keyless\",\"query\":\"SELECT 1\",\"delta\":{\"method\":\"NONE\"}", "exactly one",
                        "\"table\":\"keyless\",\"delta\":{\"method\":\"NONE\",\"field\":\"a\"}", "delta.field",
                        "\"table\":\"keyless\"", "delta.method")
                .forEach((fields, cause) -> assertThat(
                                api.put("/entities/" + entity, "{\"connection\":\"%s\",%s}", connection, fields)
                                        .expect(422, "INVALID_DEFINITION")
                                        .detail())
                        .contains(cause));
        api.get("/entities/" + entity).expect(404, "NOT_FOUND");
    }

    @Test
    void subscriptionsKeepTheirEntityFromChangingItsMeaning() {
        define();
        subscribe("{}");
        String definition = "{\"connection\":\"%s\",\"table\":\"%s\",\"delta\":%s}";

        api.put("/entities/" + entity, definition, connection, table, "{\"method\":\"NONE\"}")
                .expect(409, "ENTITY_IN_USE");
        api.delete("/entities/" + entity).expect(409, "ENTITY_IN_USE");
        api.put(
                        "/entities/" + entity,
                        definition,
                        connection,
                        table,
                        "{\"method\":\"NUMERIC\",\"field\":\"id\",\"safetyUpper\":5}")
                .expect(200);

        api.delete(reader).expect(200);
        assertThat(api.delete("/entities/" + entity).text("/result")).isEqualTo("DROPPED");
    }

    @Test
    void masksHoldInRunsPreviewsAndFiltersAndFollowARename() {
        db.execute("ALTER TABLE " + table + " ADD ssn int; INSERT INTO " + table
                + " VALUES (1, 'a@x', 7), (2, 'a@x', 8), (3, 'b@x', 9), (4, NULL, 9)");
        String definition =
                "{\"connection\":\"%s\",\"table\":\"%s\",\"mask\":{\"%s\":\"hash\",\"ssn\":\"NULL\"},\"delta\":{\"method\":\"NONE\"}}";
        api.put("/entities/" + entity, definition, connection, table, "NOTE").expect(201);

        List<JsonNode> rows = api.post(reader + "/delta?ack=auto", "{\"initMode\":\"FULL_EACH_RUN\"}")
                .rows();
        assertThat(rows).allMatch(row -> row.get("ssn").isNull());
        assertThat(rows.get(0).get("note").asString()).matches("[0-9a-f]{64}");
        assertThat(rows.get(0).get("note"))
                .isEqualTo(rows.get(1).get("note"))
                .isNotEqualTo(rows.get(2).get("note"));
        assertThat(rows.get(3).get("note").isNull()).isTrue();
        assertThat(api.items("/entities/" + entity + "/preview")).isEqualTo(rows);
        api.post(reader + "/runs", "{\"type\":\"FULL\",\"filters\":[{\"field\":\"ssn\",\"op\":\"EQ\",\"value\":7}]}")
                .expect(422);

        db.execute("ALTER TABLE " + table + " RENAME note TO mail");

        assertThat(api.post(reader + "/delta").rows().get(0).get("mail"))
                .isEqualTo(rows.get(0).get("note"));
        assertThat(run(2).json().get("warnings").toString()).contains("'mail' is new", "'note' is gone");
    }

    @Test
    void aNullOrRepeatedKeyFailsTheRunWithoutShowingIt() {
        db.execute("INSERT INTO " + table + " VALUES (1, 'secret'), (2, 'secret'), (3, NULL)");
        api.put(
                        "/entities/" + entity,
                        "{\"connection\":\"%s\",\"table\":\"%s\",\"key\":[\"note\"],\"delta\":{\"method\":\"NONE\"}}",
                        connection,
                        table)
                .expect(201);
        subscribe("{\"packageRows\":1}");

        assertThat(api.post(reader + "/runs").expect(422, "INVALID_KEY").detail())
                .contains("same key")
                .doesNotContain("secret");
        db.execute("DELETE FROM " + table + " WHERE id = 2");
        assertThat(api.post(reader + "/runs").expect(422, "INVALID_KEY").detail())
                .contains("NULL");
    }

    @Test
    void discoveryShowsConnectionsAndTablesButNoCredentials() {
        TestDatabase closed = newDatabase();
        String down = connection(closed);
        closed.refuseConnections();

        Response connections = api.get("/connections").expect(200);
        Map<String, Boolean> reachable = api.items("/connections").stream()
                .collect(Collectors.toMap(
                        item -> item.get("name").asString(),
                        item -> item.get("reachable").asBoolean()));
        assertThat(reachable).containsEntry(connection, true).containsEntry(down, false);
        assertThat(connections.body()).doesNotContain("jdbc:", db.password());
        assertThat(api.items("/connections/" + connection + "/tables?limit=1"))
                .contains(Response.parse("""
                {"name":"public.%s","kind":"TABLE","key":["id"],"deltaFields":[{"field":"id","method":"NUMERIC","nullable":false}]}""".formatted(table)));
        assertThat(api.get("/connections/" + down + "/tables")
                        .expect(503, "SOURCE_UNAVAILABLE")
                        .header("Retry-After"))
                .isNotNull();
        assertThat(api.root().get("/actuator/health").text("/status")).isEqualTo("UP");
    }
}
