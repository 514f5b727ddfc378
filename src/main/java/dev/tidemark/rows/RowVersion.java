package dev.tidemark.rows;

import org.jspecify.annotations.Nullable;

/** A row as one change left it. Its masked columns are masked already, since they were stored on their way. */
public interface RowVersion extends Row {
    String transaction();

    /** Sorts as text in commit order. */
    String position();

    /** Null for an insert. */
    @Nullable
    Row before();
}
