package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way to write a row reaches the reader. */
class MysqlTriggerWritesIT extends MysqlTestBase {

    @Test
    void capturesEachKindOfStatement() throws SQLException {
        sql(TABLE);
        sql("CREATE UNIQUE INDEX v ON $t (v)");
        Replica replica = follow(TRIGGERS_ALONE);

        sql("UPDATE $t SET id = 9 WHERE id = 1");
        assertThat(sync(replica)).containsExactly("D1", "U9");
        sql(
                "UPDATE $t SET v = 'x' WHERE id = 2",
                "DELETE FROM $t WHERE id IN (2, 3)",
                "INSERT INTO $t VALUES (3, 'y')");
        assertThat(sync(replica)).containsExactly("D2", "U3");
        sql("REPLACE INTO $t VALUES (4, 'y')", "INSERT INTO $t VALUES (9, 'z') ON DUPLICATE KEY UPDATE v = 'z'");
        assertThat(sync(replica)).containsExactly("D3", "U4", "U9");
        sql("BEGIN", "DELETE FROM $t", "ROLLBACK");
        assertThat(sync(replica)).isEmpty();
        sql("BEGIN", "INSERT INTO $t VALUES (5, 'e')", "SAVEPOINT s", "DELETE FROM $t", "ROLLBACK TO s", "COMMIT");
        assertThat(sync(replica)).containsExactly("U5");
        assertCopy(replica, "$t");
    }

    @Test
    void capturesMoreRowsThanOneBatchHolds() throws SQLException {
        sql("CREATE TABLE $t (id int AUTO_INCREMENT PRIMARY KEY, v int)");
        Replica replica = follow(TRIGGERS_ALONE);

        sql("INSERT INTO $t (v) VALUES (0)" + ", (0)".repeat(2499), "DELETE FROM $t WHERE id % 10 = 0");

        assertThat(replica.sync()).hasSize(2500);
        assertCopy(replica, "$t");
    }

    @Test
    void followsAJoinThroughALookedUpTable() throws SQLException {
        sql(
                "CREATE TABLE $t_customer (code varchar(5) PRIMARY KEY, name text)",
                "CREATE TABLE $t_order (id varchar(5) PRIMARY KEY, customer varchar(5), KEY (customer))",
                "CREATE VIEW $t AS SELECT o.id, c.name FROM $t_order o JOIN $t_customer c ON c.code = o.customer",
                "INSERT INTO $t_customer VALUES ('a', 'Ann'), ('b', 'Bob')",
                "INSERT INTO $t_order VALUES (1, 'a'), (2, 'A'), (3, 'b'), (4, NULL)");
        Replica replica = follow("""
                'table':'$t','key':['id'],'delta':{'method':'TRIGGER','reconcile':false,'tables':[
                  {'table':'$t_order','key':{'id':'id'}},
                  {'table':'$t_customer','via':'$t_order','join':{'customer':'code'}}]}""");

        sql("UPDATE $t_customer SET name = 'Anne' WHERE code = 'a'", "DELETE FROM $t_customer WHERE code = 'b'");
        sql("UPDATE $t_order SET customer = 'a' WHERE id = '4'");

        assertThat(sync(replica)).containsExactly("U1", "U2", "D3", "U4");
        assertCopy(replica, "$t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'table':'$t'",
                "'query':'SELECT no, name FROM $t'",
                "'query':'SELECT o.id AS no, c.name FROM $t_order o JOIN $t_customer c ON c.code = o.customer'"
            })
    void withoutAListTheForeignKeysTellHowTheTablesAreJoined(String origin) throws SQLException {
        sql(
                "CREATE TABLE $t_customer (code int PRIMARY KEY, name text)",
                "CREATE TABLE $t_order (id int PRIMARY KEY, customer int, FOREIGN KEY (customer) REFERENCES $t_customer (code))",
                "CREATE VIEW $t AS SELECT o.id AS no, c.name FROM $t_order o JOIN $t_customer c ON c.code = o.customer",
                "INSERT INTO $t_customer VALUES (1, 'Ann'), (2, 'Bob')",
                "INSERT INTO $t_order VALUES (1, 1), (2, 1), (3, 2)");
        put(asRoot, origin + ",'key':['no'],'delta':{'method':'TRIGGER','reconcile':false}")
                .expect(201);
        Replica replica = new Replica(api, name, "reader", "no");
        replica.sync();

        sql("UPDATE $t_customer SET name = 'Anne' WHERE code = 1", "DELETE FROM $t_order WHERE id = 3");

        assertThat(replica.sync()).hasSize(3);
        assertCopy(replica, "$t");
    }

    @Test
    void keepsOddNamesApart() throws SQLException {
        String table = name + " Or`der' " + "x".repeat(60 - name.length() - 6);
        String first = MysqlSql.identifier(table + "1");
        String second = MysqlSql.identifier(table + "2");
        String columns = " (id int, batch int, `größe` int, `a``b\\` int, PRIMARY KEY (id, batch, `größe`, `a``b\\`))";
        sql("CREATE TABLE " + first + columns, "CREATE TABLE " + second + columns);
        Replica one = follow(
                "'table':'" + first.replace("'", "\\u0027") + "','delta':{'method':'TRIGGER','reconcile':false}");
        chooseName();
        Replica two = follow(
                "'table':'" + second.replace("'", "\\u0027") + "','delta':{'method':'TRIGGER','reconcile':false}");

        sql("INSERT INTO " + first + " VALUES (1, 2, 3, 4)", "INSERT INTO " + second + " VALUES (5, 6, 7, 8)");

        assertThat(sync(one)).containsExactly("U1");
        assertThat(sync(two)).containsExactly("U5");
        assertCopy(one, first);
    }
}
