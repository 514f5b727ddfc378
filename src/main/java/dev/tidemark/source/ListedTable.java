package dev.tidemark.source;

import dev.tidemark.rows.Column;
import java.util.List;

/**
 * A table or view in brief, so that tens of thousands can be listed again and again.
 *
 * @param name the spelling of its {@link Origin}
 * @param columns those that our role may read; empty if it may not read the table
 * @param version changes with its columns and keys
 * @param mirror whether some Tidemark made it as a target
 * @param ids identities that outlast a rename: its own, and then those of its partitions; empty if the source has none
 */
public record ListedTable(
        String name, Relation.Kind kind, List<String> columns, String version, boolean mirror, List<String> ids) {
    static ListedTable of(Relation relation) {
        return new ListedTable(
                ((Origin.Table) relation.origin()).name(),
                relation.kind(),
                Column.names(relation.columns()),
                Dependencies.digest(List.of(relation.columns(), relation.primaryKey())),
                false,
                List.of());
    }
}
