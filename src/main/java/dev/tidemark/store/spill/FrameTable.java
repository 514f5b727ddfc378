package dev.tidemark.store.spill;

import dev.tidemark.rows.LargeRows;
import java.io.ByteArrayInputStream;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGStatement;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;

/** The frames' table, in plain JDBC: a persistence context would keep and copy their bytes. */
@Repository
class FrameTable {
    private static final int BYTES_PER_FETCH = 512 * 1024;
    private static final String INSERT = """
            INSERT INTO spill_frame (run_id, attempt, package, start, row_count, bytes, checksum, data)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""";
    private static final String SELECT = """
            SELECT start, row_count, bytes, checksum, CASE WHEN octet_length(data) <= ? THEN data ELSE '' END
            FROM spill_frame
            WHERE run_id = ? AND attempt = ? AND package = ? AND start >= ? AND start < ?
            ORDER BY start""";

    private final JdbcTemplate jdbc;

    FrameTable(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    void insert(SpillPackage owner, List<StoredFrame> frames) {
        jdbc.batchUpdate(INSERT, frames, frames.size(), (statement, frame) -> {
            bindPlace(statement, 1, owner, frame.start());
            statement.setInt(5, frame.rows());
            statement.setInt(6, frame.bytes());
            statement.setInt(7, frame.checksum());
            // The driver would copy an array.
            statement.setBinaryStream(8, new ByteArrayInputStream(frame.data()), frame.data().length);
        });
    }

    /** The next few frames. One that must wait for its turn comes with empty data. */
    List<StoredFrame> from(SpillPackage owner, long start) {
        return select(owner, start, start + BYTES_PER_FETCH, LargeRows.THRESHOLD);
    }

    Optional<StoredFrame> at(SpillPackage owner, long start) {
        return select(owner, start, start + 1, Integer.MAX_VALUE).stream().findFirst();
    }

    /** Each fetch is its own statement, so that a slow reader holds no transaction. */
    private List<StoredFrame> select(SpillPackage owner, long start, long end, int largestData) {
        return jdbc.query(
                SELECT,
                statement -> {
                    // Binary from the first use on: as text, a frame would take three times its size.
                    statement.unwrap(PGStatement.class).setPrepareThreshold(-1);
                    statement.setInt(1, largestData);
                    bindPlace(statement, 2, owner, start);
                    statement.setLong(6, end);
                },
                (row, index) ->
                        new StoredFrame(row.getLong(1), row.getInt(2), row.getInt(3), row.getInt(4), row.getBytes(5)));
    }

    void deleteOf(long runId) {
        jdbc.update("DELETE FROM spill_frame WHERE run_id = ?", runId);
    }

    private static void bindPlace(PreparedStatement statement, int first, SpillPackage owner, long start)
            throws SQLException {
        statement.setLong(first, owner.id().runId());
        statement.setInt(first + 1, owner.attempt());
        statement.setInt(first + 2, owner.frames().number());
        statement.setLong(first + 3, start);
    }
}
