package dev.tidemark.capture.compare;

import dev.tidemark.contract.TestSource;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Writers whose transactions overlap. Each has its own third of the ids, so that none waits. There are few ids and
 * values, so that rows often return to what they were.
 */
final class RandomWrites implements AutoCloseable {
    static final int IDS = 30;

    private static final int WRITERS = 3;

    private final String table;
    private final Random random;
    private final List<Connection> writers = new ArrayList<>();

    RandomWrites(TestDatabase db, String table, Random random) {
        this.table = table;
        this.random = random;
        IntStream.range(0, WRITERS).forEach(i -> writers.add(db.begin("SELECT")));
    }

    void step() throws SQLException {
        int number = random.nextInt(WRITERS);
        Connection writer = writers.get(number);
        int id = random.nextInt(IDS / WRITERS) * WRITERS + number;
        int other = random.nextInt(IDS / WRITERS) * WRITERS + number;
        char value = (char) ('A' + random.nextInt(3));
        // Half of all writes are hidden from a pointer.
        String seq = random.nextBoolean() ? "DEFAULT" : "0";
        switch (random.nextInt(10)) {
            case 0, 1, 2, 3 ->
                execute(
                        writer,
                        "INSERT INTO $t VALUES (%d, '%s', %s) ON CONFLICT (id) DO UPDATE SET val = excluded.val, seq = excluded.seq"
                                .formatted(id, value, seq));
            case 4 ->
                execute(
                        writer,
                        "UPDATE $t SET val = '%s', seq = %s WHERE id %% %d = %d"
                                .formatted(value, seq, WRITERS, number));
            case 5 ->
                execute(
                        writer,
                        "UPDATE $t SET id = %d WHERE id = %d AND %1$d NOT IN (SELECT id FROM $t)".formatted(other, id));
            case 6 -> execute(writer, "DELETE FROM $t WHERE id = " + id);
            case 7, 8 -> writer.commit();
            default -> rollBackOrTruncate(writer);
        }
    }

    private void rollBackOrTruncate(Connection writer) throws SQLException {
        if (random.nextInt(8) == 0) {
            for (Connection open : writers) {
                open.commit();
            }
            execute(writer, "TRUNCATE $t");
            writer.commit();
        } else {
            writer.rollback();
        }
    }

    private void execute(Connection writer, String sql) throws SQLException {
        TestSource.execute(writer, sql.replace("$t", table));
    }

    @Override
    public void close() throws SQLException {
        for (Connection writer : writers) {
            writer.close();
        }
    }
}
