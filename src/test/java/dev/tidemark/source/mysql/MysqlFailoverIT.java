package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Programs;
import dev.tidemark.support.Replica;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A primary and a replica of the same program as the tests' server, behind one connection's name. */
@Tag("slow")
class MysqlFailoverIT extends MysqlTestBase {
    private String erp;
    private TestMysql primary;
    private TestMysql standby;

    @Test
    void anotherServerGoesOnWhereItHasExactlyWhatWasReadAndElseHeals() throws Exception {
        Path program = mysql.isMariadb()
                ? Programs.require("mariadbd")
                : Path.of(mysql.strings("SELECT @@basedir").get(0), "bin", "mysqld");
        if (!program.toFile().canExecute()) {
            Programs.missing("the server's program on this machine");
        }
        try (MysqlProcess first = MysqlProcess.install(program);
                MysqlProcess second = first.copy()) {
            primary = TestMysql.createOn(first.start(1));
            standby = new TestMysql(second.start(2), primary.name(), "root", "");
            replicate();
            mysql = primary;
            sql(TABLE);
            erp = connection(primary.settings());
            Replica latest = follow(erp, LOG_ALONE);
            Replica all = loaded("all", ALL_VERSIONS);

            sql("UPDATE $t SET v = 'read' WHERE id = 1");
            assertThat(steps(latest)).containsExactly("U1 ->read");
            switchTo(standby, "UPDATE $t SET v = 'unread' WHERE id = 1", "DELETE FROM $t WHERE id = 2");
            assertThat(steps(latest)).containsExactly("U1 ->unread", "D2 ->-");
            assertThat(steps(all)).containsExactly("U1 a>read", "U1 read>unread", "D2 b>-");

            sql("INSERT INTO $t VALUES (4, 'relayed')");
            awaitStandby();
            assertThat(steps(all)).containsExactly("U4 ->relayed");
            switchTo(primary);
            assertThat(steps(all)).isEmpty();
            assertThat(steps(latest)).containsExactly("U4 ->relayed");

            standby.execute(named("INSERT INTO $t VALUES (5, 'errant')"));
            sql("INSERT INTO $t VALUES (6, 'f')");
            assertThat(steps(all)).containsExactly("U6 ->f");
            switchTo(standby, "INSERT INTO $t VALUES (7, 'g')");
            mysql = standby;
            assertLoadsAgain(all, "transactions of its own");
            assertHeals(latest, "transactions of its own", "$t");

            sql("INSERT INTO $t VALUES (8, 'lost')");
            assertThat(steps(latest)).containsExactly("U8 ->lost");
            switchTo(primary);
            second.kill();
            mysql = primary;
            assertHeals(latest, "lacks transactions", "$t");
            api.delete(latest.path() + "?force=true").expect(200);
            api.delete(all.path() + "?force=true").expect(200);
        }
    }

    /** The replica's files get other numbers than the primary's. */
    private void replicate() throws SQLException {
        String port = primary.address().split(":")[1];
        new TestMysql(standby.address(), "", "root", "")
                .execute(
                        "FLUSH LOCAL BINARY LOGS",
                        "FLUSH LOCAL BINARY LOGS",
                        primary.isMariadb()
                                ? "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'root', MASTER_USE_GTID = slave_pos, MASTER_PORT = "
                                        + port
                                : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, SOURCE_PORT = "
                                        + port,
                        "START REPLICA");
    }

    /** The writes are made on the primary while nobody reads its log. */
    private void switchTo(TestMysql server, String... writes) throws SQLException {
        STATE.execute("UPDATE journal SET holder = NULL, lease_until = 'infinity' WHERE connection = ?", erp);
        sources.remove(erp);
        sql(writes);
        awaitStandby();
        sources.add(erp, server.settings());
        STATE.execute("UPDATE journal SET lease_until = '-infinity' WHERE connection = ?", erp);
    }

    private void awaitStandby() throws SQLException {
        String executed = primary.isMariadb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@gtid_executed";
        String wait = primary.isMariadb() ? "MASTER_GTID_WAIT" : "WAIT_FOR_EXECUTED_GTID_SET";
        assertThat(new TestMysql(standby.address(), "", "root", "")
                        .strings("SELECT " + wait + "('"
                                + primary.strings(executed).get(0) + "', 120)"))
                .containsExactly("0");
    }
}
