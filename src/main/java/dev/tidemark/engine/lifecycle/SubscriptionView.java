package dev.tidemark.engine.lifecycle;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tidemark.capture.compare.LastComparison;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * @param subscriptionName the name that a DBA sees in the source
 * @param pendingReload why the next run will be a load that replaces
 * @param repeatPointer the pointer before the last run that had rows
 */
@Schema(name = "Subscription")
public record SubscriptionView(
        String entity,
        String subscriber,
        String subscriptionName,
        boolean ours,
        Subscription.Status status,
        @Nullable String statusReason,
        boolean paused,
        @Nullable String pendingReload,
        Guarantee guarantee,
        @Nullable String pointer,
        @Nullable String repeatPointer,
        long unconfirmedRuns,
        @JsonUnwrapped Settings settings,
        @Nullable Instant nextRunAt,
        @Nullable Instant lastSuccessAt,
        @Nullable LastComparison lastComparison,
        Instant createdAt)
        implements ListedSubscription {

    public enum Guarantee {
        AT_LEAST_ONCE,
        AT_MOST_ONCE
    }
}
