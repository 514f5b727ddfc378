package dev.tidemark.source.standard;

import dev.tidemark.rows.JsonBuffer;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Writes one column of a result's current row as JSON. One is chosen for each column of a query. */
interface ValueReader {
    /** Writes nothing for NULL. */
    void write(ResultSet row, int index, JsonBuffer out) throws SQLException, IOException;
}
