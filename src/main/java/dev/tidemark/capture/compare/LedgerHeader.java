package dev.tidemark.capture.compare;

import dev.tidemark.capture.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a ledger knows about itself.
 *
 * @param columns the columns that its first hashes covered; null until a run has told them
 * @param shape the {@link RowHashes#shape} under which the withheld rows were hashed; null if unknown
 * @param movedFrom the position before someone moved the pointer, until a run has noted the rows in between
 * @param baseline null if the next comparison must read all rows
 */
record LedgerHeader(
        Trust trust,
        KeySpelling spelling,
        @Nullable List<String> columns,
        @Nullable Long shape,
        @Nullable Position movedFrom,
        ComparisonBudget.Debt debt,
        @Nullable LastComparison lastComparison,
        @Nullable Baseline baseline) {

    enum Trust {
        /** It has yet to be filled from the source. */
        UNSEEDED,
        /** No complete load has made it, so the reader may hold other rows too. */
        KEYS_ONLY,
        /** It accounts for all that the reader was sent or chose to skip. */
        EXACT
    }

    boolean isSeeded() {
        return trust != Trust.UNSEEDED;
    }

    boolean wasComparedBy(long run) {
        return lastComparison != null && lastComparison.run() == run;
    }
}
