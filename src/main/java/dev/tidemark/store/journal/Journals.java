package dev.tidemark.store.journal;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Tells how far the journals have come, and waits for them. */
@Repository
public class Journals {
    private static final Duration POLL = Duration.ofMillis(50);

    /** A reader that has failed tries again within this time, so an older error may have passed. */
    private static final Duration SECOND_CHANCE = Duration.ofSeconds(3);

    private static final String STATUS = """
        SELECT name, connection, origin, position, lag_bytes,
            greatest(0, extract(epoch FROM now() - current_as_of) * 1000)::bigint, error_code, error
        FROM journal\s""";

    private final JdbcClient state;
    private final JournalSignals signals;
    private final Chunks chunks;

    Journals(JdbcClient state, JournalSignals signals, Chunks chunks) {
        this.state = state;
        this.signals = signals;
        this.chunks = chunks;
    }

    public Optional<JournalStatus> find(String journal) {
        return state.sql(STATUS + "WHERE name = ?")
                .param(journal)
                .query(Journals::status)
                .optional();
    }

    /** The name of the installation whose journals these are. */
    public String installation() {
        return state.sql("SELECT name FROM installation").query(String.class).single();
    }

    public List<JournalStatus> all() {
        return state.sql(STATUS + "ORDER BY connection").query(Journals::status).list();
    }

    public long storedBytes(String journal) {
        return chunks.storedBytes(journal);
    }

    /** Returns whether the journal holds all that was committed before the position. Fails if its reader does. */
    public boolean awaitPosition(String journal, long position, Duration patience) {
        return await(
                journal,
                status -> status.origin() != null && status.position() >= position,
                patience,
                () -> signals.localReader(journal)
                        .ifPresentOrElse(
                                reader -> reader.wanted.accumulateAndGet(position, Math::max),
                                () -> state.sql("UPDATE journal SET wanted = ? WHERE name = ? AND wanted < ?")
                                        .params(position, journal, position)
                                        .update()));
    }

    /** Returns whether the condition holds, which is one that the reader brings about. Fails if the reader does. */
    public boolean await(String journal, Predicate<JournalStatus> condition, Duration patience) {
        return await(
                journal,
                condition,
                patience,
                () -> signals.localReader(journal).ifPresent(reader -> reader.lookAgain.set(true)));
    }

    private boolean await(String journal, Predicate<JournalStatus> condition, Duration patience, Runnable ask) {
        long start = System.nanoTime();
        while (true) {
            CountDownLatch progress = signals.nextProgress();
            JournalStatus status = find(journal)
                    .orElseThrow(() -> ProblemCode.NEEDS_REINIT.because("The connection's journal was removed."));
            if (condition.test(status)) {
                return true;
            }
            long waited = System.nanoTime() - start;
            Problem error = status.error();
            if (error == null && waited >= patience.toNanos()) {
                return false;
            }
            if (error != null && waited >= SECOND_CHANCE.toNanos()) {
                throw error;
            }
            ask.run();
            try {
                progress.await(POLL.toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw ProblemCode.INTERRUPTED.because("This instance is shutting down. Ask again.");
            }
        }
    }

    private static JournalStatus status(ResultSet row, int index) throws SQLException {
        String code = row.getString(7);
        return new JournalStatus(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getLong(4),
                row.getObject(5, Long.class),
                Duration.ofMillis(row.getLong(6)),
                code == null ? null : ProblemCode.valueOf(code).because(row.getString(8)));
    }
}
