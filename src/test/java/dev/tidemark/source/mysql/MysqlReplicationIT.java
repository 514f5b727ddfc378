package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Origin;
import dev.tidemark.source.PinnedSource;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A replication of MySQL or MariaDB, whose tables share one connection. */
class MysqlReplicationIT extends MysqlTestBase {
    @Test
    void comparesAllTablesOfAUserWhoMayOnlySelect() {
        TestDatabase dwh = newDatabase();
        sql(
                "CREATE TABLE $t_a (id int PRIMARY KEY, v int)",
                "INSERT INTO $t_a VALUES (1, 1)",
                "CREATE TABLE $t_b (code int NOT NULL UNIQUE)",
                "INSERT INTO $t_b VALUES (2)",
                "CREATE TABLE $t_0 (id int)",
                "INSERT INTO $t_0 VALUES (3)",
                "CREATE TABLE $t_c (id int PRIMARY KEY) ENGINE = MyISAM");
        String path = "/replications/" + name;
        api.put(
                        path,
                        named("""
        {"connection":"%s","tables":["$t_*"],"overrides":{"$t_0":{"key":["id"]}},"target":{"connection":"%s","schema":"copy"}}"""),
                        connection(mysql.newUser("SELECT").settings()),
                        connection(dwh.settings().asTarget()))
                .expect(201);
        api.post(path + "/runs").expect(201);
        assertThat(api.get(path).json().path("tables").findValuesAsString("method"))
                .hasSize(4)
                .containsOnly("COMPARE");
        assertThat(api.get(path).text("/tables/2/key/0")).isEqualTo("code");
        assertThat(api.get(path).text("/inconsistency")).contains(name + "_c");

        sql("UPDATE $t_a SET v = 5", "INSERT INTO $t_0 VALUES (NULL), (4)", "DROP TABLE $t_c");
        api.post(path + "/runs").expect(201);
        assertThat(api.get(path).json().path("tables").findValuesAsString("status"))
                .containsExactly("FAILED", "ACTIVE", "ACTIVE", "DROPPED");
        assertThat(api.get(path).text("/consistent")).isEqualTo("true");
        assertThat(dwh.number(named("SELECT v FROM copy.$t_a"))).isEqualTo(5);
    }

    @Test
    void aPinnedSourceShowsEveryTableAsItWas() {
        sql(TABLE);
        try (PinnedSource pinned = sources.get(asRoot).pin().orElseThrow()) {
            for (int id = 1; id <= 2; id++) {
                sql("DELETE FROM $t WHERE id = " + id);
                try (Snapshot snapshot = pinned.source().snapshot(new Origin.Table(name), new Cancellation());
                        RowCursor rows = snapshot.read(Selection.of(List.of("id"), List.of()))) {
                    List<String> ids = new ArrayList<>();
                    while (rows.next()) {
                        ids.add(rows.text(0));
                    }
                    assertThat(ids).containsExactlyInAnyOrder("1", "2", "3");
                }
            }
        }
    }
}
