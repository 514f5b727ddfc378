package dev.tidemark.observability.notification;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the webhook has been told of one subscription. Times are only compared for equality, since the clocks of
 * instances differ.
 *
 * @param failedAt identifies the last failure that was seen
 * @param healedRun the last healing run that was seen
 * @param schemaChangedRun the last run with new columns that was seen
 */
record NotifiedState(Condition condition, @Nullable Instant failedAt, long healedRun, long schemaChangedRun) {
    static final NotifiedState NOTHING_TOLD = new NotifiedState(Condition.WORKING, null, 0, 0);

    enum Condition {
        WORKING,
        FAILED,
        STOPPED,
        /** A person has ended a stop, and no run has succeeded since. */
        RESTARTED
    }
}
