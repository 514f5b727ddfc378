package dev.tidemark.sink.postgres;

import dev.tidemark.sink.StoredRun;
import java.util.List;
import java.util.Optional;

/** Where one subscription's rows go. The caller owns the transaction, and no two calls for one table overlap. */
public interface TableWriter {

    Warehouse warehouse();

    /** The table that only this subscription writes to. Its bookmark lies in the same schema. */
    TableName table();

    /** What no other subscription may write to, for users. */
    default String claim() {
        return "the table " + table().display() + " of '" + warehouse().name() + "'";
    }

    /** Differs where rows that were applied under one definition are of no use under another. */
    default String layout() {
        return "";
    }

    /** False if a table has been dropped, so that all must be applied again. */
    default boolean intact(WarehouseSession session) {
        return session.has(table());
    }

    /** Whether runs must carry the time of each change. */
    default boolean needsChangeTime() {
        return false;
    }

    /**
     * Creates what is missing, and refuses what does not fit.
     *
     * @param afresh true if no run counts as applied
     * @return warnings
     */
    List<String> prepare(WarehouseSession session, boolean afresh);

    /** Why no run may be applied now. If there is no reason, none arises until the transaction ends. */
    default Optional<String> heldBy(WarehouseSession session) {
        return Optional.empty();
    }

    void apply(WarehouseSession session, StoredRun load);
}
