package dev.tidemark.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** How the runs of many tables get into a PostgreSQL target. */
class ReplicationTargetIT extends ReplicationTestBase {
    private static final String TWO_TABLES = """
        CREATE TABLE $s.a (id int PRIMARY KEY, v text); INSERT INTO $s.a VALUES (1, 'a'), (2, 'b');
        CREATE TABLE $s.b (id int PRIMARY KEY, v text); INSERT INTO $s.b VALUES (1, 'x');""";

    @Test
    void aCorrectionInTheSourceGetsPastARefusedRunWithoutALoad() {
        sql(TWO_TABLES);
        mirror("").expect(201);
        run();
        dwh.execute(named("ALTER TABLE $s.a ADD CHECK (v <> 'bad'); ALTER TABLE $s.b ADD CHECK (v <> 'bad')"));
        sql(
                "UPDATE $s.a SET v = 'bad' WHERE id = 1; UPDATE $s.a SET v = 'kept' WHERE id = 2; UPDATE $s.b SET v = 'bad'");
        api.post(path + "/runs").expect(422, "TARGET_ERROR");
        sql("UPDATE $s.a SET v = 'good' WHERE id = 1");
        assertThat(api.post(path + "/runs").expect(422, "TARGET_ERROR").detail())
                .contains(name + ".b");
        assertThat(rows(dwh, "a")).containsExactly("(1,a)", "(2,b)");

        sql("DELETE FROM $s.b");
        assertThat(tables(run(), "replace")).isEqualTo(Map.of("b", "false"));
        assertMirrored("a", "b");
    }

    @Test
    void aDeferredConstraintBlamesNoOtherTable() {
        sql(TWO_TABLES);
        mirror("").expect(201);
        run();
        dwh.execute(named("ALTER TABLE $s.a ADD UNIQUE (v) DEFERRABLE"));
        sql("UPDATE $s.a SET v = 'same'; UPDATE $s.b SET v = 'y'");
        assertThat(api.post(path + "/runs").expect(422, "TARGET_ERROR").detail())
                .contains("table 'a'")
                .doesNotContain(name + ".b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"OVERWRITE", "HISTORY"})
    @Tag("slow")
    void changedTablesShareTheirTemporaryTablesAndSoTakeFewLocks(String mode) {
        List<String> types =
                List.of("text", "varchar(5)", "varchar(5)", "numeric(4,1)", "char(3)", "int", "bigint", "text");
        for (int i = 0; i < types.size(); i++) {
            sql("CREATE TABLE $s.t%d (id int PRIMARY KEY, v%d %s); INSERT INTO $s.t%1$d VALUES (1, '1'), (2, '2')"
                    .formatted(i, i / 3, types.get(i)));
        }
        put(",'method':'TRIGGER','target':{'connection':'$dwh','mode':'" + mode + "'}")
                .expect(201);
        run();
        dwh.execute(named("""
            CREATE TABLE $s.seen (locks bigint);
            CREATE FUNCTION $s.count_locks() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
              INSERT INTO $s.seen SELECT count(DISTINCT (relation, classid, objid)) FROM pg_locks WHERE pid = pg_backend_pid(); RETURN NULL; END$$;
            CREATE TRIGGER counts AFTER INSERT ON $s.t1 EXECUTE FUNCTION $s.count_locks();
            CREATE TRIGGER counts AFTER INSERT ON $s.t7 EXECUTE FUNCTION $s.count_locks()"""));

        for (int i = 0; i < types.size(); i++) {
            sql("UPDATE $s.t%d SET v%d = '3' WHERE id = 1; DELETE FROM $s.t%1$d WHERE id = 2".formatted(i, i / 3));
        }
        run();
        // Each of the six tables between them locks itself and one or two indexes.
        assertThat(dwh.number(named("SELECT max(locks) - min(locks) FROM $s.seen")))
                .isBetween(6L, 6L * 4);
        assertThat(api.post(path + "/verify").expect(200).text("/equal")).isEqualTo("true");
    }

    @Test
    void verifyComparesTheCurrentVersionsOfAHistory() {
        sql(TWO_TABLES);
        put(",'target':{'connection':'$dwh','mode':'HISTORY'}").expect(201);
        run();
        sql("UPDATE $s.a SET v = 'new' WHERE id = 1; DELETE FROM $s.b");
        assertThat(api.post(path + "/verify").expect(200).text("/equal")).isEqualTo("true");

        dwh.execute(named("UPDATE $s.a SET v = 'no' WHERE id = 2; UPDATE $s.b SET valid_to = NULL"));
        JsonNode found = api.post(path + "/verify?repair=true").expect(200).json();
        assertThat(tables(found, "different")).isEqualTo(Map.of("a", "1", "b", "0"));
        assertThat(tables(found, "extra")).isEqualTo(Map.of("a", "0", "b", "1"));
        assertThat(api.post(path + "/verify").expect(200).text("/equal")).isEqualTo("true");
    }

    /** The firing that would come after ten seconds anyway is put off, so that it cannot deliver the changes. */
    @Test
    void aContinuousScheduleStartsOneRunAfterAnother() {
        sql(TWO_TABLES);
        mirror(",'schedule':{'continuous':true}").expect(201);
        STATE.execute("UPDATE replication SET next_run_at = '2999-01-01' WHERE name = ?", name);
        for (String value : List.of("first", "second")) {
            sql("UPDATE $s.b SET v = '" + value + "'");
            await().until(() -> rows(dwh, "b").equals(List.of("(1," + value + ")")));
        }
    }
}
