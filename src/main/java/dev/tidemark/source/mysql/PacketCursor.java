package dev.tidemark.source.mysql;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.LargeRows;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.jdbc.JdbcSession;
import dev.tidemark.source.jdbc.JdbcSnapshot;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.mariadb.jdbc.client.ReadableByteBuf;

/** Rows of the text protocol, one at a time. A value stays where it arrived until it is written as JSON. */
final class PacketCursor implements RowCursor {
    private static final int NULL = 251;
    private static final byte[] NO_ROW = {};

    private final JdbcSession session;
    private final Statement statement;
    private final ResultSet result;
    private final List<Column> columns;
    private final ColumnType[] types;
    private final int[] starts;
    private final int[] lengths;
    private final boolean few;
    private byte[] row = NO_ROW;
    private LargeRows.Turn turn = LargeRows.NO_TURN;
    private boolean ended;

    PacketCursor(JdbcSession session, JdbcSnapshot.Select select) throws SQLException {
        this.session = session;
        this.columns = List.copyOf(select.columns());
        this.types = columns.stream().map(Column::type).toArray(ColumnType[]::new);
        this.starts = new int[types.length];
        this.lengths = new int[types.length];
        this.few = select.few();
        // The driver shows its packet only for a value that is not NULL, so an empty one leads.
        String sql = IntStream.range(0, types.length)
                .mapToObj(i -> ", "
                        + MysqlTypes.request(columns.get(i), select.values().get(i)))
                .collect(Collectors.joining("", MysqlSql.OUR_MARK + " SELECT ''", " " + select.rest()));
        statement = session.connection().createStatement();
        statement.setEscapeProcessing(false);
        statement.setFetchSize(1);
        try {
            result = statement.executeQuery(sql);
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public boolean next() {
        endTurn();
        try {
            ended = ended || !result.next();
            if (!ended) {
                ReadableByteBuf packet = result.getObject(1, ReadableByteBuf.class);
                row = packet.buf();
                findValues(packet.pos());
                // The driver has made its copy by now, so only ours wait.
                turn = LargeRows.FROM_SOURCE.awaitTurn(row.length);
            }
            return !ended;
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    /** The driver refuses a large row unread, so only the columns' types tell which may be the cause. */
    private Problem failed(SQLException failure) {
        ended = true;
        session.abort();
        List<String> large = columns.stream()
                .filter(MysqlTypes::canBeLarge)
                .map(Column::name)
                .toList();
        Problem problem = session.translate(failure);
        if (problem.code() != ProblemCode.TOO_LARGE || large.isEmpty()) {
            return problem;
        }
        String size = large.stream()
                .map(name -> "COALESCE(LENGTH(" + MysqlSql.identifier(name) + "), 0)")
                .collect(Collectors.joining(" + "));
        return LargeRows.aboveLimit(large, size);
    }

    private void endTurn() {
        row = NO_ROW;
        turn.close();
        turn = LargeRows.NO_TURN;
    }

    /** Each value is led by its length: one byte, or a marker and then 2, 3 or 8 bytes, lowest first. */
    private void findValues(int first) {
        int at = first;
        for (int i = 0; i < types.length; i++) {
            int length = row[at++] & 0xff;
            if (length > NULL) {
                int size = length == 252 ? 2 : length == 253 ? 3 : 8;
                length = 0;
                for (int b = Math.min(size, Integer.BYTES) - 1; b >= 0; b--) {
                    length = (length << 8) | (row[at + b] & 0xff);
                }
                at += size;
            } else if (length == NULL) {
                length = -1;
            }
            starts[i] = at;
            lengths[i] = length;
            at += Math.max(length, 0);
        }
    }

    @Override
    public boolean isNull(int column) {
        return lengths[column] < 0;
    }

    @Override
    public void writeJson(int column, JsonBuffer out) {
        if (lengths[column] < 0) {
            out.putNull();
        } else {
            TextValues.write(types[column], row, starts[column], lengths[column], out);
        }
    }

    /** The protocol has no way to stop a result but to hang up, which costs more than passing a few rows. */
    @Override
    public void close() {
        endTurn();
        try {
            if (ended || few) {
                statement.close();
            } else {
                session.abort();
            }
        } catch (SQLException e) {
            session.abort();
        }
        ended = true;
    }
}
