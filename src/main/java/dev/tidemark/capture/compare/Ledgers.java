package dev.tidemark.capture.compare;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Position;
import java.time.Clock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** The ledgers of all subscriptions, as the engine needs them. */
@Service
public class Ledgers {
    private final JdbcClient state;
    private final LedgerCipher cipher;
    private final ComparisonBudget budget;
    private final Clock clock;

    Ledgers(JdbcClient state, LedgerCipher cipher, ComparisonBudget budget, Clock clock) {
        this.state = state;
        this.cipher = cipher;
        this.budget = budget;
        this.clock = clock;
    }

    /** The capture as runs plan and read it. */
    public Capture around(Capture capture) {
        return new LedgerCapture(capture, this::of, budget, clock);
    }

    public Optional<LastComparison> lastComparison(long subscription) {
        return of(subscription).header().map(LedgerHeader::lastComparison);
    }

    /**
     * Keeps the comparison from sending the rows that a moved pointer skips. Call it in the transaction that moves it.
     *
     * @param from null if the move takes the place of the initial load
     */
    public void pointerMoved(CapturedSubscription subscription, @Nullable Position from) {
        LedgerStore store = of(subscription.id());
        if (from != null) {
            store.movedFrom(from);
        } else if (subscription.entity().delta().compares()) {
            store.create(LedgerHeader.Trust.UNSEEDED, new KeySpelling(""));
        }
    }

    /** Tells the ledger that the reader will not get a complete run after all, so that its deletes come again. */
    public void runLost(long subscription, long run) {
        of(subscription).notes().reopen(run);
    }

    private LedgerStore of(long subscription) {
        return new LedgerStore(state, cipher, subscription);
    }
}
