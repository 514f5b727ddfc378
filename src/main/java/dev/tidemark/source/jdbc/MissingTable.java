package dev.tidemark.source.jdbc;

import java.sql.SQLException;

/** A catalogue's answer for a name that it does not have. The source adds its own name for the user. */
public final class MissingTable extends SQLException {
    private static final long serialVersionUID = 1L;

    public MissingTable(String name) {
        super("There is no table or view '" + name + "' that Tidemark may read.");
    }
}
