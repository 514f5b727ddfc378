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
            String entity,
            String subscriber,
            String subscriptionName,
            boolean ours,
            String connection,
            String installation,
            Instant createdAt)
            implements ListedSubscription {}
}
