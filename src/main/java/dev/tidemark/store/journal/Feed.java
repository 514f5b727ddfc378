package dev.tidemark.store.journal;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/**
 * The changes of some columns of one table.
 *
 * @param spec the vendor's own description, as JSON. Subscriptions with the same one share a feed
 * @param ordered whether a {@link Horizon} counts its transactions by their place in the log, and not by their ids
 * @param parts the vendor's numbers for the table and its partitions. They are only ever added to
 */
public record Feed(long id, String spec, boolean ordered, List<Long> parts, Stage stage) {
    public enum Stage {
        /** The reader does not know it yet, or not all its parts. */
        NEW,
        /** The reader records it, from some commit on. */
        RECORDED,
        /** The source also shows every transaction from before that commit, so a load misses none. */
        SETTLED
    }

    static final String COLUMNS = "id, spec, ordered, parts, stage";

    public static Feed wanted(String spec, boolean ordered, Collection<Long> parts) {
        return new Feed(0, spec, ordered, List.copyOf(parts), Stage.NEW);
    }

    static Feed of(ResultSet row, int index) throws SQLException {
        return new Feed(
                row.getLong("id"),
                row.getString("spec"),
                row.getBoolean("ordered"),
                List.of((Long[]) row.getArray("parts").getArray()),
                Stage.valueOf(row.getString("stage")));
    }
}
