package dev.tidemark.source.standard;

import dev.tidemark.problem.Problem;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.LargeRows;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.jdbc.JdbcSession;
import dev.tidemark.source.jdbc.JdbcSnapshot;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Rows through JDBC's getters. A row is read whole and from left to right, since some drivers allow nothing else. */
final class StandardCursor implements RowCursor {
    private static final int FETCH_BYTES = 4 << 20;
    private static final int MOST_FETCH_ROWS = 2000;
    private static final int ASSUMED_LARGE_BYTES = 256 * 1024;
    private static final int ASSUMED_SMALL_BYTES = 32;

    private final JdbcSession session;
    private final List<Column> columns;
    private final ValueReader[] readers;
    private final int[] starts;
    private final long mostBytes;
    private final JsonBuffer json = new JsonBuffer(1024);
    private final PreparedStatement statement;
    private final Runnable unwatch;
    private final ResultSet result;
    private LargeRows.Turn turn = LargeRows.NO_TURN;
    private boolean ended;

    StandardCursor(JdbcSession session, StandardDialect dialect, JdbcSnapshot.Select select) {
        this.session = session;
        this.columns = List.copyOf(select.columns());
        this.readers = new ValueReader[columns.size()];
        this.starts = new int[readers.length + 1];
        this.mostBytes = session.limits().maxRowSize().toBytes();
        String sql = "SELECT " + String.join(", ", select.values()) + " " + select.rest();
        statement = session.call(connection -> connection.prepareStatement(Parameters.withPlaceholders(sql)));
        unwatch = dialect.watch(session.connection(), statement);
        try {
            result = session.call(connection -> execute(dialect, sql, select.limit()));
        } catch (RuntimeException e) {
            ended = true;
            close();
            throw e;
        }
    }

    private ResultSet execute(StandardDialect dialect, String sql, @Nullable Integer limit) throws SQLException {
        Parameters.bind(statement, sql);
        int fetchRows = fetchRows(columns);
        if (limit != null) {
            statement.setMaxRows(limit);
        }
        statement.setFetchSize(limit == null ? fetchRows : Math.min(limit, fetchRows));
        ResultSet rows = statement.executeQuery();
        for (int i = 0; i < readers.length; i++) {
            readers[i] = dialect.reader(columns.get(i), rows.getMetaData().getColumnType(i + 1));
        }
        return rows;
    }

    /** Drivers hold a whole fetch in memory, some with room for each column's declared length. */
    private static int fetchRows(List<Column> columns) {
        long rowBytes = 1;
        for (Column column : columns) {
            boolean open = column.type() == ColumnType.BINARY
                    || (column.type() == ColumnType.TEXT && !column.has(ColumnTrait.UUID));
            rowBytes += Objects.requireNonNullElse(column.length(), open ? ASSUMED_LARGE_BYTES : ASSUMED_SMALL_BYTES);
        }
        return (int) Math.max(1, Math.min(MOST_FETCH_ROWS, FETCH_BYTES / rowBytes));
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public boolean next() {
        endTurn();
        try {
            if (session.isAborted()) {
                throw new SQLRecoverableException("The read was stopped");
            }
            ended = ended || !result.next();
            if (!ended) {
                readRow();
                turn = LargeRows.FROM_SOURCE.awaitTurn(json.size());
            }
            return !ended;
        } catch (SQLException e) {
            throw failed(e);
        } catch (IOException e) {
            throw failed(new SQLException(e));
        }
    }

    private void readRow() throws SQLException, IOException {
        for (int i = 0; i < readers.length; i++) {
            readers[i].write(result, i + 1, json);
            starts[i + 1] = json.size();
            // Base64 makes four bytes of three.
            if (json.size() / 4L * 3 > mostBytes) {
                throw ValueReaders.tooLarge(columns.get(i));
            }
        }
    }

    private Problem failed(SQLException failure) {
        session.abort();
        return session.translate(failure);
    }

    @Override
    public boolean isNull(int column) {
        return starts[column] == starts[column + 1];
    }

    @Override
    public void writeJson(int column, JsonBuffer out) {
        if (isNull(column)) {
            out.putNull();
        } else {
            out.put(json.array(), starts[column], starts[column + 1] - starts[column]);
        }
    }

    private void endTurn() {
        json.truncate(0);
        turn.close();
        turn = LargeRows.NO_TURN;
    }

    @Override
    public void close() {
        endTurn();
        unwatch.run();
        ended = true;
        try {
            statement.close();
        } catch (SQLException e) {
            session.abort();
        }
    }
}
