package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.capture.trigger.HealingAssertions;
import dev.tidemark.support.Replica;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the triggers miss heals or is found by the comparison, and never fails the application's writes. */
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
            was missing             | ALTER TABLE $t RENAME COLUMN id TO k; UPDATE $t SET v = 'x'; ALTER TABLE $t RENAME COLUMN k TO id
            rewritten their values | SET sql_mode = ''; ALTER TABLE $t MODIFY v int
            is gone or was made    | DROP TRIGGER tidemark_$log_insert; CREATE TRIGGER tidemark_$log_insert AFTER INSERT ON $t FOR EACH ROW DO 1
            set back               | UPDATE tidemark_hold SET seen = -1 WHERE log = '$log'
            """)
    void eachSubscriberHealsByItself(String reason, String statements) throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGERS_ALONE);
        Replica second = loaded("second");

        sql(statements.replace("$log", logName()).split("; "));

        assertHeals(replica, reason, "$t");
        sql("INSERT INTO $t (id) VALUES (7)");
        assertThat(sync(replica)).containsExactly("U7");
        assertHeals(second, "", "$t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TRUNCATE PARTITION low",
                "DROP PARTITION low",
                "EXCHANGE PARTITION low WITH TABLE $t_other",
            })
    void healsWhenAPartitionIsLost(String alteration) throws SQLException {
        sql(PARTITIONED);
        sql("CREATE TABLE $t_other (id int PRIMARY KEY, v varchar(10))");
        Replica replica = follow(TRIGGER);
        sql("ALTER TABLE $t ADD PARTITION (PARTITION top VALUES LESS THAN (200))", "INSERT INTO $t VALUES (150, 'x')");
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();
        assertThat(replica.size()).isEqualTo(4);

        sql("ALTER TABLE $t " + alteration);

        assertHeals(replica, "A partition of", "$t");
    }

    @Test
    void noticesATruncateUnderAnyName() throws SQLException {
        sql(
                "CREATE TABLE `$t größe-東京.(x)` (id int PRIMARY KEY)",
                "CREATE TABLE `$t größe-東北.(x)` (id int PRIMARY KEY)",
                "INSERT INTO `$t größe-東京.(x)` VALUES (1)");
        Replica replica = follow("'table':'`$t größe-東京.(x)`','delta':{'method':'TRIGGER'}");
        sql("TRUNCATE `$t größe-東北.(x)`", "UPDATE `$t größe-東京.(x)` SET id = 2");
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();

        sql("TRUNCATE `$t größe-東京.(x)`");

        assertHeals(replica, "truncated", "`$t größe-東京.(x)`");
    }

    @Test
    void withoutTheComparisonARebuildThatKeptRowsWarnsOnce() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGERS_ALONE);

        sql("OPTIMIZE TABLE $t", "DELETE FROM $t WHERE id = 1");

        assertThat(warnings(run(replica, "DELTA"))).singleElement().asString().contains("was rebuilt");
        sql("UPDATE $t SET v = 'x'");
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();
        assertCopy(replica, "$t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ADD added int DEFAULT 5", "RENAME COLUMN v TO w", "MODIFY v varchar(20)"})
    void aColumnThatChangesInAQuietTableReachesEveryRow(String alteration) throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGERS_ALONE);

        sql("ALTER TABLE $t " + alteration);

        assertHeals(replica, "column", "$t");
    }

    @Test
    void aMissingTableIsAnErrorThatPassesWhenItIsBack() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGER);
        sql("RENAME TABLE $t TO $t_away", "DELETE FROM $t_away WHERE id = 1");
        HealingAssertions.assertFailsForNow(api, replica, "no table");
        sql("RENAME TABLE $t_away TO $t");
        assertThat(sync(replica)).containsExactly("D1");

        sql("DROP TABLE $t");
        HealingAssertions.assertFailsForNow(api, replica, "no table");
        sql(TABLE);
        assertHeals(replica, "is gone or was made", "$t");
    }

    @Test
    void writesGoOnWithoutTheKeyColumn() throws SQLException {
        sql(TABLE);
        Replica replica = follow(TRIGGER);

        sql("ALTER TABLE $t DROP id", "INSERT INTO $t VALUES ('d')", "UPDATE $t SET v = 'e' WHERE v = 'a'");
        sql("DELETE FROM $t WHERE v = 'b'");

        assertThat(mysql.strings(named("SELECT v FROM $t ORDER BY v"))).containsExactly("c", "d", "e");
        HealingAssertions.assertFailsForNow(api, replica, "column 'id'");
        sql("ALTER TABLE $t ADD id int AUTO_INCREMENT PRIMARY KEY");
        replica.sync();
        assertCopy(replica, "$t");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ON DELETE CASCADE  | DELETE FROM $t_parent WHERE id = 1
            ON DELETE SET NULL | DELETE FROM $t_parent WHERE id = 1
            ON UPDATE CASCADE  | UPDATE $t_parent SET id = 9 WHERE id = 1
            """)
    void theComparisonFindsWhatAForeignKeyChanges(String rule, String write) throws SQLException {
        sql(
                "CREATE TABLE $t_parent (id int PRIMARY KEY)",
                "INSERT INTO $t_parent VALUES (1), (2)",
                "CREATE TABLE $t (id int PRIMARY KEY, parent int, FOREIGN KEY (parent) REFERENCES $t_parent (id) "
                        + rule + ")",
                "INSERT INTO $t VALUES (1, 1), (2, 2)");
        assertThat(warnings(put(asRoot, TRIGGER).expect(201).json())).isEmpty();
        Replica replica = loaded("reader");

        sql(write);

        assertThat(warnings(run(replica, "DELTA"))).isEmpty();
        assertCopy(replica, "$t");
    }

    @Test
    void withoutTheComparisonEveryRunWarnsOfACascade() {
        sql(TABLE);
        Replica replica = follow(TRIGGERS_ALONE);
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();

        sql(
                "CREATE TABLE $t_parent (PRIMARY KEY (id)) SELECT id FROM $t",
                "SET foreign_key_checks = 0",
                "ALTER TABLE $t ADD CONSTRAINT $t_fk FOREIGN KEY (id) REFERENCES $t_parent (id) ON DELETE CASCADE",
                "SET foreign_key_checks = 1",
                "DELETE FROM $t_parent WHERE id = 1");

        assertThat(warnings(run(replica, "DELTA"))).singleElement().asString().contains(named("$t_fk"));
        assertThat(warnings(put(asRoot, TRIGGERS_ALONE).expect(200).json()))
                .anyMatch(warning -> warning.contains(named("$t_fk")));
    }

    @Test
    void theComparisonFindsATruncateWithoutTheProcessPrivilege() {
        sql(TABLE);
        // Its subscriber makes the triggers, which under a binary log takes SUPER.
        follow(TRIGGER);
        String table = name;
        chooseName();
        Replica replica = follow(connection(mysql.newUser("ALL").settings()), TRIGGER.replace("$t", table));

        sql("TRUNCATE " + table);

        assertThat(sync(replica)).containsExactly("D1", "D2", "D3");
    }

    @Test
    void healsWhenTheViewIsRedefined() throws SQLException {
        sql(TABLE);
        sql("CREATE VIEW $t_view AS SELECT * FROM $t");
        Replica replica = follow(
                "'table':'$t_view','key':['id'],'delta':{'method':'TRIGGER','tables':[{'table':'$t','key':{'id':'id'}}]}");
        assertThat(warnings(run(replica, "DELTA"))).isEmpty();

        sql("ALTER VIEW $t_view AS SELECT * FROM $t WHERE id > 1");

        assertHeals(replica, "another definition", "$t_view");
    }

    @Test
    void refusesAnEngineWithoutTransactions() {
        sql("CREATE TABLE $t (id int PRIMARY KEY) ENGINE = MyISAM");

        assertThat(put(asRoot, TRIGGER).expect(422).detail()).contains("InnoDB", "COMPARE");
    }
}
