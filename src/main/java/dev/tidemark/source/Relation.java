package dev.tidemark.source;

import dev.tidemark.input.Names;
import dev.tidemark.rows.Column;
import java.util.List;

/**
 * An origin as the source has it now.
 *
 * @param primaryKey empty if there is none
 * @param warnings what may lose rows or be slow
 */
public record Relation(Origin origin, Kind kind, List<Column> columns, List<String> primaryKey, List<String> warnings) {

    public enum Kind {
        TABLE,
        PARTITIONED_TABLE,
        FOREIGN_TABLE,
        VIEW,
        MATERIALIZED_VIEW,
        QUERY,
        FUNCTION,
        ENTITY_SET
    }

    /** The column that a user means by this name. */
    public Column column(String typed) {
        List<String> names = Column.names(columns);
        return columns.get(names.indexOf(Names.resolve("column", typed, names)));
    }
}
