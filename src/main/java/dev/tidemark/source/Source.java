package dev.tidemark.source;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** One configured connection. Every method fails with a problem that holds no row data and no secret. */
public interface Source extends AutoCloseable {

    String name();

    /** postgresql, mysql, mariadb or odp. */
    String vendor();

    ConnectionSettings settings();

    /** Fails with {@code SOURCE_UNAVAILABLE} if the source does not answer. */
    void ping();

    Instant clock();

    /** The tables and views that our role can read. */
    List<Relation> tables();

    /** Like {@link #tables()}, but a source that is slow to list them may stop at enough names behind the given one. */
    default List<Relation> tables(String after, int enough) {
        return tables();
    }

    /** All tables and views but Tidemark's own, with no limit on their number. */
    default List<ListedTable> listTables() {
        return tables().stream()
                .filter(relation -> relation.origin() instanceof Origin.Table)
                .map(ListedTable::of)
                .toList();
    }

    /** Whether a table that is not listed may still exist, and only be hidden from our role. */
    default boolean hides(Origin.Table table) {
        return false;
    }

    /** The columns of each unique index that covers all rows, oldest or shortest first. */
    default List<List<String>> uniqueKeys(Origin.Table table) {
        return List.of();
    }

    /** Whether a snapshot shows the origin as of one instant, which a table outside transactions does not. */
    default boolean isTransactional(Relation relation) {
        return relation.kind() != Relation.Kind.FOREIGN_TABLE;
    }

    /** Fixes the present instant for later reads of any tables. Empty where the source cannot. */
    default Optional<PinnedSource> pin() {
        return Optional.empty();
    }

    /** Finds the origin as a user typed it, and checks that it can be read and only reads. */
    Relation describe(Origin origin);

    /** What reading the origin needs; empty where the source cannot tell. */
    default List<Privilege> readPrivileges(Origin origin) {
        return List.of();
    }

    /** Locks the origin against DDL, then takes one consistent, read-only view of it. */
    Snapshot snapshot(Origin origin, Cancellation cancellation);

    @Override
    void close();
}
