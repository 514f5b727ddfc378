package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What the triggers miss never ends in a silent success, and never fails the application's writes. */
class MysqlTriggerTrustIT extends MysqlTestBase {
    private static final String[] PARTITIONED = {
        "CREATE TABLE $t (id int PRIMARY KEY, v varchar(10)) PARTITION BY RANGE (id)"
                + " (PARTITION low VALUES LESS THAN (3), PARTITION high VALUES LESS THAN (100))",
        TABLE[1]
    };

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            truncated              | TRUNCATE $t
            truncated              | TRUNCATE $t; INSERT INTO $t VALUES (1, 'x'), (2, 'y'), (4, 'z'), (5, 'z')
            is gone or was made    | DROP TRIGGER tidemark_$log_delete; DELETE FROM $t WHERE id = 1
            is gone or was made    | DROP TABLE tidemark_log_$log; DELETE FROM $t WHERE id = 1
            'was made again|emptied' | TRUNCATE tidemark_log_$log
            row in tidemark_hold   | DELETE FROM tidemark_hold WHERE log = '$log'
            is gone or was made    | CREATE TABLE $t_new LIKE $t; RENAME TABLE $t TO $t_old, $t_new TO $t
            type of a logged       | ALTER TABLE $t MODIFY id bigint; INSERT INTO $t VALUES (9007199254740995, 'x')
            'was missing|no longer'  | ALTER TABLE $t RENAME COLUMN id TO k; UPDATE $t SET v = 'x'; ALTER TABLE $t RENAME COLUMN k TO id
            rewritten their values | SET sql_mode = ''; ALTER TABLE $t MODIFY v int
            set back               | UPDATE tidemark_hold SET seen = -1 WHERE log = '$log'
            """)
    void asksForAReinitWhichRepairsIt(String reason, String statements) throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGER);

        sql(statements.replace("$log", logName()).split("; "));

        assertNeedsReinit(replica, reason);
        api.post(replica.path() + "/reinit").expect(200);
        replica.sync();
        sql("INSERT INTO $t (id) VALUES (7)");
        assertThat(sync(replica)).containsExactly("U7");
        assertCopy(replica, "$t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TRUNCATE PARTITION low",
                "DROP PARTITION low",
                "EXCHANGE PARTITION low WITH TABLE $t_other",
            })
    void noticesALostPartition(String alteration) {
        sql(PARTITIONED);
        sql("CREATE TABLE $t_other (id int PRIMARY KEY, v varchar(10))");
        Replica replica = follow(TRIGGER);
        sql("ALTER TABLE $t ADD PARTITION (PARTITION top VALUES LESS THAN (200))", "INSERT INTO $t VALUES (150, 'x')");
        assertThat(warnings(run(replica, "DELTA"))).singleElement().asString().contains("new partition");
        assertThat(replica.size()).isEqualTo(4);

        sql("ALTER TABLE $t " + alteration);

        assertNeedsReinit(replica, "A partition of");
    }

    @Test
    void noticesATruncateUnderAnyName() {
        sql(
                "CREATE TABLE `$t größe-東京.(x)` (id int PRIMARY KEY)",
                "CREATE TABLE `$t größe-東北.(x)` (id int PRIMARY KEY)",
                "INSERT INTO `$t größe-東京.(x)` VALUES (1)");
        Replica replica = follow("'table':'`$t größe-東京.(x)`','delta':{'method':'TRIGGER'}");
        sql("TRUNCATE `$t größe-東北.(x)`", "UPDATE `$t größe-東京.(x)` SET id = 2");
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();

        sql("TRUNCATE `$t größe-東京.(x)`");

        assertNeedsReinit(replica, "truncated");
    }

    @Test
    void goesOnAfterARebuildThatKeptTheRowsAndWarnsOnce() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGER);

        sql("OPTIMIZE TABLE $t", "DELETE FROM $t WHERE id = 1");

        assertThat(warnings(run(replica, "DELTA"))).singleElement().asString().contains("was rebuilt");
        sql("UPDATE $t SET v = 'x'");
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();
        assertCopy(replica, "$t");
    }

    @Test
    void tellsOfColumnsThatComeAndGo() {
        sql(TABLE);
        Replica replica = follow(TRIGGER);

        sql("ALTER TABLE $t ADD added int", "ALTER TABLE $t DROP v", "UPDATE $t SET added = 5 WHERE id = 2");

        assertThat(String.join(" ", warnings(run(replica, "DELTA")))).contains("added", "v");
        assertThat(replica.rows()).extracting(JsonNode::toString).contains("{\"id\":2,\"added\":5}");
    }

    @Test
    void writesGoOnWithoutTheKeyColumn() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGER);

        sql("ALTER TABLE $t DROP id", "INSERT INTO $t VALUES ('d')", "UPDATE $t SET v = 'e' WHERE v = 'a'");
        sql("DELETE FROM $t WHERE v = 'b'");

        assertThat(mysql.strings(named("SELECT v FROM $t ORDER BY v"))).containsExactly("c", "d", "e");
        assertNeedsReinit(replica, "no longer has");
    }

    @Test
    void warnsOfACascadeInEveryRunFromWhenItIsThere() {
        sql(TABLE);
        Replica replica = follow(TRIGGER);
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();

        sql(
                "CREATE TABLE $t_parent (PRIMARY KEY (id)) SELECT id FROM $t",
                "SET foreign_key_checks = 0",
                "ALTER TABLE $t ADD CONSTRAINT $t_fk FOREIGN KEY (id) REFERENCES $t_parent (id) ON DELETE CASCADE",
                "SET foreign_key_checks = 1",
                "DELETE FROM $t_parent WHERE id = 1");

        assertThat(warnings(run(replica, "DELTA"))).singleElement().asString().contains(named("$t_fk"), "COMPARE");
        assertThat(warnings(put(asRoot, TRIGGER).expect(200).json()))
                .anyMatch(warning -> warning.contains(named("$t_fk")))
                .anyMatch(warning -> warning.startsWith("TRUNCATE"));
    }

    @Test
    void warnsInEveryRunWhereItCannotSeeATruncate() {
        sql(TABLE);
        // Its subscriber makes the triggers, which under a binary log takes SUPER.
        follow(TRIGGER);
        String table = name;
        chooseName();
        Replica replica = follow(connection(mysql.newUser("ALL").settings()), TRIGGER.replace("$t", table));

        sql("TRUNCATE " + table);

        assertThat(warnings(run(replica, "DELTA"))).singleElement().asString().contains("TRUNCATE", "GRANT PROCESS");
    }

    @Test
    void noticesAViewThatWasRedefined() {
        sql(TABLE);
        sql("CREATE VIEW $t_view AS SELECT * FROM $t");
        Replica replica = follow(
                "'table':'$t_view','key':['id'],'delta':{'method':'TRIGGER','tables':[{'table':'$t','key':{'id':'id'}}]}");
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();

        sql("ALTER VIEW $t_view AS SELECT * FROM $t WHERE id > 1");

        assertNeedsReinit(replica, "another definition");
    }

    @Test
    void refusesAnEngineWithoutTransactions() {
        sql("CREATE TABLE $t (id int PRIMARY KEY) ENGINE = MyISAM");

        assertThat(put(asRoot, TRIGGER).expect(422).detail()).contains("InnoDB", "COMPARE");
    }
}
