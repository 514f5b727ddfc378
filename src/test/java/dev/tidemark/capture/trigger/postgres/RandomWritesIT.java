package dev.tidemark.capture.trigger.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whatever three overlapping transactions do between reads, the reader's copy equals what is committed. */
class RandomWritesIT extends TriggerTestBase {

    private static final int STEPS = 400;
    private static final int SESSIONS = 3;

    /** Each question mark is a small random number. */
    private static final List<String> ON_PARTITIONS = List.of(
            "INSERT INTO $.t VALUES (?, '?'), (10?, '?') ON CONFLICT (id) DO UPDATE SET v = excluded.v",
            "INSERT INTO $.low VALUES (1?, '?')",
            "UPDATE $.t SET v = '?' WHERE id % 10 = ?",
            "UPDATE $.t SET id = 10? WHERE id = ?",
            "UPDATE $.t SET id = ? WHERE id = 1?",
            "DELETE FROM $.t WHERE id IN (?, 10?)");

    private static final List<String> ON_SHOP = List.of(
            "INSERT INTO $.orders VALUES (?, ?, ?), (1?, ?, ?) ON CONFLICT (no) DO UPDATE SET customer = ?, amount = ?",
            "INSERT INTO $.customers VALUES (?, '?', 'name ?') ON CONFLICT (id) DO UPDATE SET country = '?'",
            "INSERT INTO $.countries VALUES ('?', 'land ?') ON CONFLICT (code) DO UPDATE SET name = 'land ?'",
            "INSERT INTO $.lines VALUES (?, ?) ON CONFLICT (line) DO UPDATE SET order_no = nullif(?, 0)",
            "UPDATE $.orders SET no = ? WHERE no = 1?",
            "UPDATE $.customers SET id = ? WHERE id = ?",
            "DELETE FROM $.orders WHERE no = ?; DELETE FROM $.lines WHERE line = ?",
            "DELETE FROM $.customers WHERE id = ?; DELETE FROM $.countries WHERE code = '?'");

    @Test
    void onATable() throws SQLException {
        sql(PARTITIONED);
        define(ON_TABLE);
        play(new Random(1), ON_PARTITIONS, List.of("t", "low", "high"), "$.t");
    }

    @Test
    void onAJoin() throws SQLException {
        sql(JoinsIT.SHOP);
        define(JoinsIT.ON_VIEW);
        play(new Random(3), ON_SHOP, List.of("orders", "customers", "countries", "lines"), "$.overview");
    }

    private void play(Random random, List<String> writes, List<String> tables, String relation) throws SQLException {
        List<String> subscribers = List.of("eager", "lazy");
        List<Replica> replicas = new ArrayList<>();
        for (String subscriber : subscribers) {
            api.put("/subscriptions/" + name + "/" + subscriber, "{\"retention\":\"0s\"}")
                    .expect(201);
            replicas.add(loaded(subscriber));
        }
        List<Connection> sessions = Stream.generate(() -> db.begin("SET lock_timeout = '1ms'; COMMIT"))
                .limit(SESSIONS)
                .toList();
        try {
            for (int step = 0; step < STEPS; step++) {
                Connection session = pick(random, sessions);
                int dice = random.nextInt(100);
                if (dice < 68) {
                    attempt(
                            session,
                            Pattern.compile("\\?")
                                    .matcher(pick(random, writes))
                                    .replaceAll(mark -> String.valueOf(random.nextInt(8))));
                } else if (dice < 86) {
                    session.commit();
                } else if (dice < 90) {
                    session.rollback();
                } else if (dice < 92) {
                    commitAll(random.nextBoolean() ? sessions : List.of());
                    attempt(session, "TRUNCATE $." + pick(random, tables));
                    // At once, since it locks readers out.
                    session.commit();
                } else if (dice < 94) {
                    maintain(pick(random, subscribers));
                } else {
                    assertCopy(replicas.get(dice < 99 ? 0 : 1), relation);
                }
            }
            commitAll(sessions);
        } finally {
            for (Connection session : sessions) {
                session.close();
            }
        }
        for (Replica replica : replicas) {
            assertCopy(replica, relation);
            assertThat(replica.sync()).isEmpty();
        }
    }

    /** A write that meets another's lock or a taken key is undone, and its transaction goes on. */
    private void attempt(Connection session, String write) throws SQLException {
        run(session, "SAVEPOINT attempt");
        try {
            run(session, here(write));
        } catch (SQLException e) {
            assertThat(e.getSQLState()).isIn("55P03", "23505");
            run(session, "ROLLBACK TO attempt");
        }
    }

    private static void commitAll(List<Connection> sessions) throws SQLException {
        for (Connection session : sessions) {
            session.commit();
        }
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
