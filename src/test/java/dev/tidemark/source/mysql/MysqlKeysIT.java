package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.Wire;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.support.Replica;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys are the same only if their bytes are, whatever the collation says. */
class MysqlKeysIT extends MysqlTestBase {

    @ParameterizedTest
    @ValueSource(strings = {"TRIGGER", "COMPARE"})
    void aKeyThatChangesOnlyInItsSpellingIsADeleteAndAnUpsert(String method) throws SQLException {
        sql(
                "CREATE TABLE $t (id varchar(9) CHARACTER SET latin1 PRIMARY KEY)",
                "INSERT INTO $t VALUES ('a'), ('B'), ('c'), ('e'), ('Z')");
        Replica replica = follow("'table':'$t','delta':{'method':'" + method + "','reconcile':false}");

        sql(
                "UPDATE $t SET id = CASE id WHEN 'a' THEN 'A' WHEN 'b' THEN 'b' WHEN 'c' THEN 'c ' ELSE 'é' END WHERE id < 'z'");

        List<String> changes = sync(replica);
        assertThat(changes).containsExactlyInAnyOrder("Da", "UA", "DB", "Ub", "Dc", "Uc ", "De", "Ué");
        if (method.equals("TRIGGER")) {
            assertThat(changes)
                    .as("each delete first")
                    .containsExactly("Da", "UA", "DB", "Ub", "Dc", "Uc ", "De", "Ué");
        }
        assertThat(changes)
                .containsSubsequence("Da", "UA")
                .containsSubsequence("DB", "Ub")
                .containsSubsequence("Dc", "Uc ")
                .containsSubsequence("De", "Ué");
        assertCopy(replica, "$t");
        assertThat(sync(replica)).isEmpty();
    }

    @Test
    void aDeltaResumesBetweenTwoSpellingsOfAKey() throws Exception {
        sql(
                "CREATE TABLE $t (id varchar(9) PRIMARY KEY, filling text)",
                IntStream.range(0, 3000)
                        .mapToObj("('k%04d', REPEAT('n', 300))"::formatted)
                        .collect(Collectors.joining(", ", "INSERT INTO $t VALUES ", "")));
        try (Wire wire = new Wire(mysql.settings())) {
            Replica replica = follow(connection(wire.settings()), TRIGGERS_ALONE);
            // One row ahead of the pairs, so that every package ends inside one.
            sql("UPDATE $t SET id = UPPER(id)", "INSERT INTO $t VALUES ('a', '')");
            String run = replica.path() + "/runs/2";
            wire.stallAfter(700_000);
            api.header("Prefer", "wait=0")
                    .post(replica.path() + "/runs", "{\"packageRows\":100}")
                    .expect(202);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> api.get(run).json().path("packages").asInt() > 0);
            wire.cut();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> api.get(run).text("/status").equals("FAILED"));

            assertThat(replica.apply(api.post(replica.path() + "/delta"))).hasSize(6001);
            assertCopy(replica, "$t");
            api.delete(replica.path()).expect(200);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            varchar(9) PRIMARY KEY                    | ('a'), ('B'), ('c'), ('_'), ('ü'), ('🚚'), ('x\\\\'), ('x''y'), ('')
            varchar(9)                                | ('a'), ('A'), ('á'), ('a '), ('b'), ('🚚'), ('🚛')
            varchar(9) CHARACTER SET latin1           | ('a'), ('A'), ('é'), ('€')
            enum('z', 'a', 'm') PRIMARY KEY           | ('z'), ('a'), ('m')
            varbinary(9) PRIMARY KEY                  | (X''), (X'00'), (X'0000'), (X'27'), (X'FF')
            bigint unsigned PRIMARY KEY               | (0), (18446744073709551614), (18446744073709551615)
            decimal(30,5) PRIMARY KEY                 | (-1), (1234567890123456789012345.00001), (1234567890123456789012345.00002)
            float PRIMARY KEY                         | (0.1), (0.10000001), (16777216), (1e-30)
            bit(9) PRIMARY KEY                        | (0), (48), (256)
            year PRIMARY KEY                          | (0), (1901), (2000)
            date PRIMARY KEY                          | ('0000-00-00'), ('1582-10-10'), ('2006-08-00'), ('2006-08-04')
            datetime(6) PRIMARY KEY                   | ('0000-00-00'), ('2006-08-04 10:00:00.000777'), ('2006-08-04 10:00:00.000778')
            timestamp(6) NOT NULL PRIMARY KEY         | ('0000-00-00'), ('2006-08-04 10:00:00'), ('2006-08-04 10:00:00.5')
            time(6) PRIMARY KEY                       | ('-838:59:59'), ('-00:00:00.5'), ('0'), ('99:00:00'), ('100:00:00')
            """)
    void aReadGoesOnBehindAnyKey(String type, String values) throws SQLException {
        sql("SET sql_mode = ''", "CREATE TABLE $t (id " + type + ")", "INSERT INTO $t VALUES " + values);
        Origin table = sources.get(asRoot).describe(new Origin.Table(name)).origin();

        try (Snapshot snapshot = sources.get(asRoot).snapshot(table, new Cancellation())) {
            List<String> all = keysBehind(snapshot, List.of());
            assertThat(all).hasSize(values.split("\\), \\(").length).doesNotHaveDuplicates();
            for (int i = 0; i < all.size(); i++) {
                assertThat(keysBehind(snapshot, List.of(all.get(i))))
                        .as("behind %s", all.get(i))
                        .isEqualTo(all.subList(i + 1, all.size()));
            }
        }
    }

    private static List<String> keysBehind(Snapshot snapshot, List<String> checkpoint) {
        List<String> keys = new ArrayList<>();
        try (RowCursor rows =
                snapshot.read(Selection.of(List.of("id"), List.of()).inKeyOrder(List.of("id"), checkpoint))) {
            while (rows.next()) {
                keys.add(rows.text(0));
            }
        }
        return keys;
    }
}
