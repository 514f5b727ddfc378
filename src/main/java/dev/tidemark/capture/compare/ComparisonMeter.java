package dev.tidemark.capture.compare;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;

/** Measures the time that one attempt spends on loading and comparing, and adds it to the ledger's debt. */
final class ComparisonMeter {
    private final ComparisonBudget budget;
    private final Clock clock;
    private final Instant began;
    private Duration uncharged = Duration.ZERO;

    ComparisonMeter(ComparisonBudget budget, Clock clock) {
        this.budget = budget;
        this.clock = clock;
        began = clock.instant();
    }

    Instant began() {
        return began;
    }

    void measure(Runnable work) {
        measure(() -> {
            work.run();
            return true;
        });
    }

    <T> T measure(Supplier<T> work) {
        Instant start = clock.instant();
        try {
            return work.get();
        } finally {
            uncharged = uncharged.plus(Duration.between(start, clock.instant()));
        }
    }

    LastComparison report(long run, Comparison comparison) {
        return new LastComparison(
                began, run, comparison.rowsRead(), comparison.upserts(), comparison.deletes(), uncharged.toMillis());
    }

    void charge(LedgerStore store) {
        store.header().ifPresent(header -> store.owe(budget.charged(header.debt(), began, uncharged)));
        uncharged = Duration.ZERO;
    }

    /** Forgets all earlier debt. */
    void restart(LedgerStore store) {
        store.owe(new ComparisonBudget.Debt(uncharged, began));
    }
}
