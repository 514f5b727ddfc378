package dev.tidemark.spill;

import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;

/** The frames' table, in plain JDBC: a persistence context would keep and copy their bytes. */
@Repository
class FrameTable {
    private static final int BYTES_PER_FETCH = 512 * 1024;

    private final JdbcTemplate jdbc;

    FrameTable(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    void insert(SpillPackage owner, List<StoredFrame> frames) {
        SpillPackage.Key key = owner.id();
        jdbc.batchUpdate(
                """
                INSERT INTO spill_frame (run_id, attempt, package, start, row_count, bytes, checksum, data)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
                frames.stream()
                        .map(frame -> new Object[] {
                            key.runId(),
                            owner.attempt(),
                            key.number(),
                            frame.start(),
                            frame.rows(),
                            frame.bytes(),
                            frame.checksum(),
                            frame.data()
                        })
                        .toList());
    }

    /** The next few frames. Each fetch is its own statement, so that a slow reader holds no transaction. */
    List<StoredFrame> from(SpillPackage owner, long start) {
        return jdbc.query(
                """
                SELECT start, row_count, bytes, checksum, data FROM spill_frame
                WHERE run_id = ? AND attempt = ? AND package = ? AND start >= ? AND start < ?
                ORDER BY start""",
                (row, index) ->
                        new StoredFrame(row.getLong(1), row.getInt(2), row.getInt(3), row.getInt(4), row.getBytes(5)),
                owner.id().runId(),
                owner.attempt(),
                owner.id().number(),
                start,
                start + BYTES_PER_FETCH);
    }

    void deleteOf(long runId) {
        jdbc.update("DELETE FROM spill_frame WHERE run_id = ?", runId);
    }
}
