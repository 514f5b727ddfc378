package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ComparisonBudgetTest {
    private static final ComparisonBudget BUDGET = new ComparisonBudget(0.05, Duration.ofSeconds(5));
    private static final ComparisonBudget.Debt NONE = new ComparisonBudget.Debt(Duration.ZERO, Instant.EPOCH);

    @Test
    void aLargeTableTakesItsShareAndNoMoreAfterAQuietMonth() {
        ComparisonBudget.Debt debt = NONE;
        Instant start = Instant.EPOCH.plus(Duration.ofDays(30));
        int comparisons = 0;
        for (int minute = 0; minute < 24 * 60; minute++) {
            Instant now = start.plus(Duration.ofMinutes(minute));
            if (BUDGET.allows(debt, now, false)) {
                debt = BUDGET.charged(debt, now, Duration.ofMinutes(1));
                comparisons++;
            }
        }
        // 5% of a day are 72 minutes, and the credit lets each comparison begin 100 seconds early.
        assertThat(comparisons).isEqualTo(73);
    }

    @Test
    void aRunThatLooksAgainLeavesTheCreditToTheNextCaller() {
        ComparisonBudget.Debt debt = BUDGET.charged(NONE, Instant.EPOCH, Duration.ofSeconds(1));

        assertThat(BUDGET.allows(debt, Instant.EPOCH, false)).isTrue();
        assertThat(BUDGET.allows(debt, Instant.EPOCH.plusSeconds(19), true)).isFalse();
        assertThat(BUDGET.allows(debt, Instant.EPOCH.plusSeconds(20), true)).isTrue();
    }
}
