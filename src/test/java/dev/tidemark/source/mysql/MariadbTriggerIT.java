package dev.tidemark.source.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Changes that fire no trigger, and that only MariaDB lets a test make on one server. */
class MariadbTriggerIT extends MysqlTestBase {
    private static final int FORMAT_DESCRIPTION = 15;
    private static final int TABLE_MAP = 19;
    private static final int WRITE_ROWS = 23;

    @Test
    void theComparisonFindsARowThatReplicationApplies() throws SQLException {
        sql("CREATE TABLE $t (id int PRIMARY KEY)");
        Replica replica = follow(TRIGGER);

        applyAsReplica(7);

        assertThat(mysql.strings("SELECT k1 FROM tidemark_log_" + logName() + " WHERE id > 0"))
                .isEmpty();
        assertThat(sync(replica)).containsExactly("U7");
    }

    @Test
    void theComparisonFindsTheRowsThatARebuildRemoves() {
        sql(TABLE);
        sql("UPDATE $t SET v = 'a' WHERE id = 2");
        Replica replica = follow(TRIGGER);

        sql("ALTER IGNORE TABLE $t ADD UNIQUE (v)");

        assertThat(sync(replica)).containsExactly("D2");
    }

    @Test
    void theEndOfARowsPeriodIsNoPartOfAKey() {
        sql("""
                CREATE TABLE $t (id int PRIMARY KEY, s timestamp(6) AS ROW START, e timestamp(6) AS ROW END,
                                 PERIOD FOR SYSTEM_TIME (s, e)) WITH SYSTEM VERSIONING""");

        assertThat(put(asRoot, "'key':['id','e']," + TRIGGER).expect(422).detail())
                .contains("'e'", "loses deletes");
    }

    /** BINLOG hands row events to the code that applies them on a replica. These insert one row with one integer. */
    private void applyAsReplica(int id) {
        ByteBuffer format = buffer().putShort((short) 4)
                .put(Arrays.copyOf("5.5.0".getBytes(US_ASCII), 50))
                .putInt(0)
                .put((byte) 19)
                .put(new byte[] {56, 13, 0, 8, 0, 18, 0, 4, 4, 4, 4, 18, 0, 0, 84, 0, 4, 26, 8, 0, 0, 0, 8, 8, 8, 2, 0
                });
        byte[] tableIdAndFlags = {1, 0, 0, 0, 0, 0, 1, 0};
        ByteBuffer table = buffer().put(tableIdAndFlags);
        for (String part : List.of(mysql.name(), name)) {
            table.put((byte) part.length()).put(part.getBytes(US_ASCII)).put((byte) 0);
        }
        table.put(new byte[] {1, 3, 0, 0});
        ByteBuffer row = buffer().put(tableIdAndFlags).put(new byte[] {1, 1, 0}).putInt(id);
        sql(
                "BINLOG '" + event(FORMAT_DESCRIPTION, format) + "'",
                "BINLOG '" + event(TABLE_MAP, table) + "\n" + event(WRITE_ROWS, row) + "'");
    }

    private static String event(int type, ByteBuffer body) {
        int length = 19 + body.position();
        ByteBuffer event = buffer().putInt(1)
                .put((byte) type)
                .putInt(99)
                .putInt(length)
                .putInt(0)
                .putShort((short) 0)
                .put(body.flip());
        return Base64.getEncoder().encodeToString(Arrays.copyOf(event.array(), length));
    }

    private static ByteBuffer buffer() {
        return ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);
    }
}
