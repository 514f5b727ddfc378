package dev.tidemark.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import dev.tidemark.support.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;

/** Gives each test a schema in the source, a schema of that name in the target, and a replication of that name. */
abstract class ReplicationTestBase extends ServiceTest {
    TestDatabase dwh;
    String target;
    String name;
    String path;

    @BeforeAll
    final void openTarget() {
        dwh = newDatabase();
        target = connection(dwh.settings().asTarget());
    }

    @BeforeEach
    final void chooseName() {
        name = unique("r");
        path = "/replications/" + name;
        sql("CREATE SCHEMA $s");
    }

    @AfterEach
    final void drop() {
        api.delete(path).expect(200);
    }

    String named(String text) {
        return text.replace("$s", name).replace("$dwh", target);
    }

    void sql(String statements) {
        db.execute(named(statements));
    }

    /** @param json with single quotes */
    String body(String json) {
        return named(json).replace('\'', '"');
    }

    /** Declares the test's schema. The fields begin with a comma. */
    Response put(String fields) {
        return api.put(path, body("{'connection':'" + connection + "','tables':['$s.*']" + fields + "}"));
    }

    Response mirror(String fields) {
        return put(",'target':{'kind':'TABLE','connection':'$dwh'}" + fields);
    }

    JsonNode run() {
        return api.header("Prefer", "wait=120").post(path + "/runs").expect(201).json();
    }

    String status() {
        return api.get(path).text("/status");
    }

    /** One field of each table, by the table's name without its schema. */
    Map<String, String> tables(JsonNode holder, String field) {
        Map<String, String> values = new TreeMap<>();
        for (JsonNode table : holder.path("tables")) {
            JsonNode value = table.at("/" + field);
            values.put(
                    table.path("table").asString().replaceFirst("^[^.]*\\.", ""),
                    value.isValueNode() ? value.asString() : value.toString());
        }
        return values;
    }

    Map<String, String> tables(String field) {
        return tables(api.get(path).expect(200).json(), field);
    }

    List<String> rows(TestDatabase database, String table) {
        return database.strings(named("SELECT t::text FROM $s." + table + " t ORDER BY 1"));
    }

    void assertMirrored(String... tables) {
        for (String table : tables) {
            assertThat(rows(dwh, table)).as(table).isEqualTo(rows(db, table));
        }
    }
}
