package dev.tidemark.engine.lifecycle;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;

/** An item of the list of subscriptions. */
@Schema(oneOf = {SubscriptionView.class, ListedSubscription.Foreign.class})
public sealed interface ListedSubscription permits SubscriptionView, ListedSubscription.Foreign {

    String entity();

    String subscriber();

    String subscriptionName();

    boolean ours();

    /** A subscription that another installation has registered in one of our sources. */
    @Schema(name = "ForeignSubscription")
    record Foreign(
            @Schema(description = "The entity's name") String entity,
            @Schema(description = "The reader's name") String subscriber,

            @Schema(description = "The name that a DBA sees in the source")
            String subscriptionName,

            @Schema(description = "Always false: another installation has registered it")
            boolean ours,

            @Schema(description = "The connection in whose source it was found")
            String connection,

            @Schema(description = "The installation that it belongs to")
            String installation,

            @Schema(description = "When it was created") Instant createdAt)
            implements ListedSubscription {}
}
