package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.LargeRows;
import java.io.IOException;
import java.lang.reflect.Field;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.springframework.util.ReflectionUtils;

/**
 * The messages of one COPY TO STDOUT, a row each. The driver would allocate an array for every row, of whatever size
 * the server announces. So rows are taken from its stream into one buffer, and only other messages are left to it.
 */
final class CopyStream {
    private static final Field STREAM =
            Objects.requireNonNull(ReflectionUtils.findField(QueryExecutorBase.class, "pgStream", PGStream.class));
    private static final int COPY_DATA = 'd';
    private static final int FIRST_CAPACITY = 8192;

    static {
        ReflectionUtils.makeAccessible(STREAM);
    }

    private final Session session;
    private final Runnable afterLastRow;
    private final long maxLength;
    private final PGStream stream;
    private final CopyOut copy;
    private byte[] message = new byte[FIRST_CAPACITY];
    private LargeRows.Turn turn = LargeRows.NO_TURN;
    private boolean ended;

    /** @param filtered the columns that the statement may compare with literals */
    CopyStream(Session session, String sql, List<Column> filtered, Runnable afterLastRow) {
        this.session = session;
        this.afterLastRow = afterLastRow;
        this.maxLength = session.limits().maxRowSize().toBytes();
        this.stream = (PGStream) Objects.requireNonNull(ReflectionUtils.getField(STREAM, session.executor()));
        try {
            session.execute("SAVEPOINT before_copy");
            this.copy = (CopyOut) session.executor().startCopy(sql, true);
        } catch (SQLException e) {
            throw session.translate(e, sql, filtered);
        }
    }

    /** Valid until the next call of {@link #next}. */
    byte[] message() {
        return message;
    }

    boolean next() {
        endTurn();
        if (ended) {
            return false;
        }
        try {
            if (stream.peekChar() == COPY_DATA) {
                receive(announcedLength());
                return true;
            }
            byte[] behindNotice = copy.readFromCopy();
            if (behindNotice != null) {
                message = behindNotice;
                return true;
            }
        } catch (IOException e) {
            throw failed(new SQLException("The connection broke", "08006", e));
        } catch (SQLException e) {
            throw failed(e);
        }
        ended = true;
        afterLastRow.run();
        return false;
    }

    /** Cancels a query that is still going, and leaves the snapshot usable. */
    void close() {
        endTurn();
        if (ended || session.isAborted()) {
            return;
        }
        ended = true;
        try {
            session.executor().sendQueryCancel();
            drain();
            session.execute("ROLLBACK TO before_copy");
        } catch (IOException | SQLException e) {
            session.abort();
        }
    }

    private void drain() throws IOException, SQLException {
        try {
            do {
                while (stream.peekChar() == COPY_DATA) {
                    stream.skip(announcedLength());
                }
            } while (copy.readFromCopy() != null);
        } catch (SQLException e) {
            if (!"57014".equals(e.getSQLState())) {
                throw e;
            }
        }
    }

    private int announcedLength() throws IOException {
        stream.receiveChar();
        return stream.receiveInteger4() - Integer.BYTES;
    }

    private void receive(int length) throws IOException {
        if (length > maxLength) {
            session.abort();
            throw ProblemCode.TOO_LARGE.because("A row has " + length + " bytes, and tidemark.source.max-row-size is "
                    + maxLength + ". Leave its largest column out, or raise that setting and the heap.");
        }
        if (length > message.length) {
            turn = LargeRows.FROM_SOURCE.awaitTurn(length);
            message = new byte[Math.max(length, Math.min(2 * message.length, LargeRows.THRESHOLD))];
        }
        stream.receive(message, 0, length);
    }

    private void endTurn() {
        if (message.length > LargeRows.THRESHOLD) {
            message = new byte[FIRST_CAPACITY];
        }
        turn.close();
        turn = LargeRows.NO_TURN;
    }

    private Problem failed(SQLException failure) {
        ended = true;
        if (copy.isActive()) {
            session.abort();
        }
        return session.translate(failure);
    }
}
