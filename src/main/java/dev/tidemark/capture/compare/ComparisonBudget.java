package dev.tidemark.capture.compare;

import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.time.Instant;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How much time a subscription may spend on comparisons. Each load and comparison adds its duration to a debt, which
 * the passing of time pays off.
 *
 * @param share the part of all time that pays off the debt, from 0 to 1
 * @param credit the debt up to which a delta still compares
 */
@ConfigurationProperties("tidemark.compare")
record ComparisonBudget(
        @DefaultValue("0.05") double share,
        @DefaultValue("5s") Duration credit) {

    record Debt(Duration amount, Instant at) {}

    ComparisonBudget {
        if (!(share >= 0 && share <= 1) || credit.isNegative()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "tidemark.compare.share must be from 0 to 1, and tidemark.compare.credit must not be negative");
        }
    }

    /** @param lookingAgain a run that waits for changes gets no credit, so that the next caller still has it */
    boolean allows(Debt debt, Instant now, boolean lookingAgain) {
        return owed(debt, now).compareTo(lookingAgain ? Duration.ZERO : credit) <= 0;
    }

    Debt charged(Debt debt, Instant began, Duration spent) {
        return new Debt(owed(debt, began).plus(spent), began);
    }

    /** Idle time is not saved up, or a quiet month would be followed by a day of comparing. */
    private Duration owed(Debt debt, Instant now) {
        long paid = (long) (share * Math.max(0, Duration.between(debt.at(), now).toMillis()));
        return Duration.ofMillis(Math.max(0, debt.amount().toMillis() - paid));
    }
}
