package dev.tidemark.rows;

import java.util.List;

/** A stream of rows in bounded memory. It is its own current row. Closing it early abandons the query. */
public interface RowCursor extends Row, AutoCloseable {

    List<Column> columns();

    boolean next();

    @Override
    void close();
}
