package dev.tidemark.engine.lifecycle;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tidemark.capture.compare.LastComparison;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

@Schema(name = "Subscription")
public record SubscriptionView(
        @Schema(description = "The entity's name") String entity,
        @Schema(description = "The reader's name") String subscriber,

        @Schema(description = "The name that a DBA sees in the source")
        String subscriptionName,

        @Schema(description = "Always true: it belongs to this installation")
        boolean ours,

        @Schema(description = "Runs may start while it is ACTIVE")
        Subscription.Status status,

        @Schema(description = "What it waits for, or why it has stopped") @Nullable
        String statusReason,

        @Schema(description = "Whether new runs are stopped")
        boolean paused,

        @Schema(description = "Why the next run will be a load that replaces") @Nullable
        String pendingReload,

        @Schema(description = "AT_LEAST_ONCE, or AT_MOST_ONCE without a spill")
        Guarantee guarantee,

        @Schema(description = "How far it has read") @Nullable
        String pointer,

        @Schema(description = "The pointer before the last run that had rows") @Nullable
        String repeatPointer,

        @Schema(description = "How many complete runs wait for their confirmation")
        long unconfirmedRuns,

        @JsonUnwrapped Settings settings,

        @Schema(description = "When the schedule starts the next run") @Nullable
        Instant nextRunAt,

        @Schema(description = "When a run last completed") @Nullable
        Instant lastSuccessAt,

        @Schema(description = "When it was last compared with its source, and what that found") @Nullable
        LastComparison lastComparison,

        @Schema(description = "When it was created") Instant createdAt)
        implements ListedSubscription {

    public enum Guarantee {
        AT_LEAST_ONCE,
        AT_MOST_ONCE
    }
}
