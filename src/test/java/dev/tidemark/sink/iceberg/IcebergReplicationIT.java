package dev.tidemark.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.sink.TargetTest;
import dev.tidemark.sink.iceberg.files.TableEdit;
import dev.tidemark.source.ConnectionSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.StructLike;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class IcebergReplicationIT extends TargetTest {
    private static final String DEFINITION = """
            {"connection":"%s","tables":["public.%s_*"],"overrides":{"public.%s_keyed":{"partitionBy":["%s"]}},
             "target":{"kind":"%s","connection":"%s","schema":"shop"}}""";

    @Autowired
    private Lakes lakes;

    private TestLake lake;

    @BeforeAll
    void openLake(@TempDir Path folder) {
        lake = new TestLake(lakes.get(connection(ConnectionSettings.lake("file://" + folder))));
    }

    @Test
    void verifyCountsWhatAnotherEngineHasChangedAndRepairsIt() {
        String name = unique("r");
        String path = "/replications/" + name;
        db.execute("""
                CREATE TABLE %1$s_keyed (id int PRIMARY KEY, v text, day date, raw bytea, list numeric(5,2)[]);
                INSERT INTO %1$s_keyed SELECT n, 'a', 'infinity', '\\x00ff', '{1.5,NULL}' FROM generate_series(1, 9) n;
                CREATE TABLE %1$s_keyless (v text);
                INSERT INTO %1$s_keyless VALUES ('a'), ('a'), ('null'), (NULL)""".formatted(name));
        api.put(path, DEFINITION, connection, name, name, "bucket(2, id)", "ICEBERG", lakeName())
                .expect(201);
        assertThat(verify(path, "")).containsExactly("0 0 0", "0 0 0");
        assertThat(lake.table(name + "_keyed").spec().fields()).hasSize(1);
        assertThat(lake.table(name + "_keyless").spec().fields()).isEmpty();

        rewrite(name + "_keyed", row -> {
            switch (row.get(0, Integer.class)) {
                case 1 -> row.set(0, 100);
                case 2 -> row.set(1, "b");
                case 3 -> row.set(5, "{\"day\":\"-infinity\"}");
                default -> {}
            }
        });
        rewrite(name + "_keyless", row -> row.set(0, "null"));

        assertThat(verify(path, "?repair=true")).containsExactly("1 1 2", "3 3 0");
        assertThat(verify(path, "")).containsExactly("0 0 0", "0 0 0");
        api.delete(path).expect(200);
    }

    @Test
    void refusesPartitionsThatCannotWork() {
        String name = unique("r");
        String path = "/replications/" + name;
        db.execute("CREATE TABLE " + name + "_keyed (id int PRIMARY KEY)");

        assertThat(api.put(path, DEFINITION, connection, name, name, "day(id)", "ICEBERG", lakeName())
                        .expect(422)
                        .detail())
                .contains("cannot apply");
        assertThat(api.put(path, DEFINITION, connection, name, name, "id", "TABLE", warehouse)
                        .expect(422)
                        .detail())
                .contains("partitionBy", "ICEBERG");
    }

    private String lakeName() {
        return lake.lake().name();
    }

    /** Each table's missing, extra and different rows. */
    private List<String> verify(String path, String query) {
        JsonNode found = api.header("Prefer", "wait=120")
                .post(path + "/verify" + query)
                .expect(200)
                .json();
        return found.get("tables")
                .valueStream()
                .map(table -> table.hasNonNull("error")
                        ? table.toString()
                        : table.get("missing") + " " + table.get("extra") + " " + table.get("different"))
                .toList();
    }

    private void rewrite(String name, Consumer<StructLike> change) {
        lake.change(name, table -> {
            try (TableEdit edit = new TableEdit(table, true, List.of())) {
                edit.stored().forEach(file -> edit.rewrite(file, change));
                edit.commit(Map.of());
            }
        });
    }
}
