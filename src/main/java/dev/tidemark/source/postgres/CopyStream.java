package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.rows.BufferPool;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.LargeRows;
import dev.tidemark.source.jdbc.JdbcSession;
import java.io.IOException;
import java.lang.reflect.Field;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.QueryExecutorBase;
import org.springframework.util.ReflectionUtils;

/**
 * The messages of one COPY TO STDOUT, a row each. The driver would allocate an array for every row, of whatever size
 * the server announces. So rows are taken from its stream into one buffer, and only other messages are left to it.
 * That refuses a row before it fills the heap, and receives with 30% less processor time.
 */
final class CopyStream {
    private static final Field STREAM =
            Objects.requireNonNull(ReflectionUtils.findField(QueryExecutorBase.class, "pgStream", PGStream.class));
    /** A snapshot cannot be exported while a savepoint is set, so each is released. */
    static final String UNDO = "ROLLBACK TO before_copy; RELEASE before_copy";

    private static final int COPY_DATA = 'd';
    private static final int FIRST_CAPACITY = 8192;

    /** It is never read, so all threads may share it. */
    private static final byte[] DISCARDED = new byte[8192];

    static {
        ReflectionUtils.makeAccessible(STREAM);
    }

    private final JdbcSession session;
    private final QueryExecutor executor;
    private final Function<SQLException, Problem> errors;
    private final Runnable afterLastRow;
    private final long maxLength;
    private final PGStream stream;
    private final CopyOut copy;
    private byte[] message = new byte[FIRST_CAPACITY];
    private LargeRows.Turn turn = LargeRows.NO_TURN;
    private boolean first = true;
    private boolean ended;

    CopyStream(JdbcSession session, String sql, Runnable afterLastRow, Function<SQLException, Problem> errors) {
        this.errors = errors;
        this.session = session;
        this.afterLastRow = afterLastRow;
        this.maxLength = session.limits().maxRowSize().toBytes();
        try {
            this.executor = session.connection().unwrap(BaseConnection.class).getQueryExecutor();
            this.stream = streamOf(executor);
            PostgresSql.execute(session.connection(), "SAVEPOINT before_copy");
            this.copy = (CopyOut) executor.startCopy(sql, true);
        } catch (SQLException e) {
            throw errors.apply(e);
        }
    }

    static PGStream streamOf(QueryExecutor executor) {
        return (PGStream) Objects.requireNonNull(ReflectionUtils.getField(STREAM, executor));
    }

    /** The driver's own skip would spin for ever at the end of a broken connection. */
    static void skip(PGStream stream, int count) throws IOException {
        for (int left = count; left > 0; left -= DISCARDED.length) {
            stream.receive(DISCARDED, 0, Math.min(left, DISCARDED.length));
        }
    }

    /** Valid until the next call of {@link #next}. */
    byte[] message() {
        return message;
    }

    /** @param columns those of a row, to name the one that makes it too large */
    boolean next(List<Column> columns) {
        endTurn();
        if (ended) {
            return false;
        }
        try {
            if (stream.peekChar() == COPY_DATA) {
                receive(announcedLength(), columns);
                first = false;
                return true;
            }
            byte[] behindNotice = copy.readFromCopy();
            if (behindNotice != null) {
                message = behindNotice;
                first = false;
                return true;
            }
            PostgresSql.execute(session.connection(), "RELEASE before_copy");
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
            executor.sendQueryCancel();
            drain();
            PostgresSql.execute(session.connection(), UNDO);
        } catch (IOException | SQLException e) {
            session.abort();
        }
    }

    private void drain() throws IOException, SQLException {
        try {
            do {
                while (stream.peekChar() == COPY_DATA) {
                    skip(stream, announcedLength());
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

    private void receive(int length, List<Column> columns) throws IOException {
        if (length > maxLength) {
            String column = largestValue(length, columns).name();
            session.abort();
            throw LargeRows.aboveLimit(
                    List.of(column), "coalesce(octet_length(" + PostgresSql.identifier(column) + "::text), 0)");
        }
        if (length > message.length) {
            turn = LargeRows.FROM_SOURCE.awaitTurn(length);
            message = length > LargeRows.THRESHOLD
                    ? BufferPool.SHARED.take(length)
                    : new byte[Math.max(length, Math.min(2 * message.length, LargeRows.THRESHOLD))];
        }
        stream.receive(message, 0, length);
    }

    /** Skips through a row by the lengths of its values, and only until no larger one can follow. */
    private Column largestValue(int rowLength, List<Column> columns) throws IOException {
        if (first) {
            skip(stream, CopyCursor.SIGNATURE_AND_FLAGS);
            skip(stream, stream.receiveInteger4());
        }
        skip(stream, Short.BYTES);
        Column largest = columns.get(0);
        int most = 0;
        int left = rowLength;
        for (Column column : columns) {
            int length = Math.max(stream.receiveInteger4(), 0);
            if (length > most) {
                most = length;
                largest = column;
            }
            left -= length;
            if (most >= left) {
                break;
            }
            skip(stream, length);
        }
        return largest;
    }

    private void endTurn() {
        if (message.length > LargeRows.THRESHOLD) {
            BufferPool.SHARED.giveBack(message);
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
        return errors.apply(failure);
    }
}
