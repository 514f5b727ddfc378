package dev.tidemark.capture.compare;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.compare.postgres.AgedTable;
import dev.tidemark.input.Json;
import dev.tidemark.rows.Masking;
import dev.tidemark.source.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Baseline} that an attempt leaves behind, and tells whether the last one still holds. */
final class Baselines {
    /** Fewer rows are read as fast as the source is asked which of them are new. */
    static final int FEWEST_ROWS = 5000;

    /** A server that was rolled back with its memory, or edited past its transactions, may show no sign of that. */
    private static final Duration LONGEST_TRUST = Duration.ofDays(7);

    private final LedgerStore store;
    private final CapturedSubscription subscription;
    private final Masking masking;
    private final Instant now;
    private final FewKeys deferred = new FewKeys();
    private @Nullable Baseline next;
    private boolean refuted;

    Baselines(LedgerStore store, CapturedSubscription subscription, Masking masking, Instant now) {
        this.store = store;
        this.subscription = subscription;
        this.masking = masking;
        this.now = now;
    }

    /**
     * Makes the snapshot the next baseline, for a caller that brings all its rows into the ledger. Empty if it cannot be.
     *
     * @param shape the {@link RowHashes#shape} of its rows
     */
    Optional<AgedTable> take(Snapshot snapshot, long shape, long rows) {
        CapturedEntity entity = subscription.entity();
        Optional<AgedTable> table = rows >= FEWEST_ROWS && entity.delta().compares()
                ? AgedTable.of(snapshot, subscription)
                : Optional.empty();
        next = table.map(found -> new Baseline(definition(shape), found.now(), now))
                .orElse(null);
        return table;
    }

    /** Whether the caller may leave out the rows that the last baseline vouches for. If so, the next rests on it. */
    boolean restOn(Baseline last) {
        if (next == null
                || refuted
                || !next.definition().equals(last.definition())
                || !next.moment().follows(last.moment())
                || Duration.between(last.readAllAt(), now).compareTo(LONGEST_TRUST) > 0) {
            return false;
        }
        next = new Baseline(next.definition(), next.moment(), last.readAllAt());
        return true;
    }

    /** The next baseline cannot vouch for this key. */
    void defer(byte[] key) {
        if (next != null) {
            deferred.add(key);
        }
    }

    /** The source has rows that the last baseline cannot explain. */
    void refute() {
        refuted = true;
    }

    /** Puts the next baseline, or none, in the place of the last. Call it in a state transaction. */
    void store(@Nullable Baseline last) {
        if (next != null && !refuted && deferred.hasAll()) {
            store.rebase(next, deferred.sorted());
        } else if (last != null) {
            store.forgetBaseline();
        }
    }

    private String definition(long shape) {
        CapturedEntity entity = subscription.entity();
        return Masking.hash(
                masking.newMac(),
                Json.write(List.of(
                        shape,
                        entity.key(),
                        subscription.filters(),
                        entity.delta().deletion())));
    }
}
