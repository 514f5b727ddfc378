package dev.tidemark.spill;

import java.io.ByteArrayInputStream;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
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
            SELECT start, row_count, bytes, checksum, data FROM spill_frame
            WHERE run_id = ? AND attempt = ? AND package = ? AND start >= ? AND start < ?
            ORDER BY start""";

    private final JdbcTemplate jdbc;

    FrameTable(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    void insert(SpillPackage owner, List<StoredFrame> frames) {
        jdbc.batchUpdate(INSERT, frames, frames.size(), (statement, frame) -> {
            bindPlace(statement, owner, frame.start());
            statement.setInt(5, frame.rows());
            statement.setInt(6, frame.bytes());
            statement.setInt(7, frame.checksum());
            // The driver would copy an array.
            statement.setBinaryStream(8, new ByteArrayInputStream(frame.data()), frame.data().length);
        });
    }

    /** The next few frames. Each fetch is its own statement, so that a slow reader holds no transaction. */
    List<StoredFrame> from(SpillPackage owner, long start) {
        return jdbc.query(
                SELECT,
                statement -> {
                    // Binary from the first use on: as text, a frame would take three times its size.
                    statement.unwrap(PGStatement.class).setPrepareThreshold(-1);
                    bindPlace(statement, owner, start);
                    statement.setLong(5, start + BYTES_PER_FETCH);
                },
                (row, index) ->
                        new StoredFrame(row.getLong(1), row.getInt(2), row.getInt(3), row.getInt(4), row.getBytes(5)));
    }

    void deleteOf(long runId) {
        jdbc.update("DELETE FROM spill_frame WHERE run_id = ?", runId);
    }

    private static void bindPlace(PreparedStatement statement, SpillPackage owner, long start) throws SQLException {
        statement.setLong(1, owner.id().runId());
        statement.setInt(2, owner.attempt());
        statement.setInt(3, owner.id().number());
        statement.setLong(4, start);
    }
}
