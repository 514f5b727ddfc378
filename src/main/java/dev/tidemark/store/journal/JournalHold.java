package dev.tidemark.store.journal;

import dev.tidemark.input.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One subscription's claim on a journal.
 *
 * @param load names the initial load that the subscription's positions come from
 * @param reached the newest horizon that it has read to
 * @param keepFrom its feeds hold every transaction that this does not see
 * @param lost why they no longer do
 */
public record JournalHold(
        long subscription,
        String journal,
        List<Long> feeds,
        UUID load,
        Horizon reached,
        Horizon keepFrom,
        @Nullable String lost) {
    static final String SELECT =
            "SELECT subscription_id, journal, feeds, load, reached_json, keep_from_json, lost FROM journal_hold ";

    static JournalHold of(ResultSet row, int index) throws SQLException {
        return new JournalHold(
                row.getLong(1),
                row.getString(2),
                List.of((Long[]) row.getArray(3).getArray()),
                row.getObject(4, UUID.class),
                Json.read(row.getString(5), Horizon.class),
                Json.read(row.getString(6), Horizon.class),
                row.getString(7));
    }
}
