package dev.tidemark.source.postgres;

import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;

/**
 * A table or view in the catalogue.
 *
 * @param sql its qualified name, quoted where it must be: ready for SQL, and the spelling of its {@code Origin}
 */
public record PostgresTable(long oid, String schema, String name, String sql, Relation.Kind kind) {

    public Origin.Table origin() {
        return new Origin.Table(sql);
    }
}
