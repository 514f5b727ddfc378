package dev.tidemark.observability.notification;

import dev.tidemark.problem.ProblemCode;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A change of a subscription's or a replication's state, as the webhook gets it. It holds no row data, not even a pointer. */
record SubscriptionEvent(
        EventType event,
        @Nullable String replication,
        @Nullable String entity,
        @Nullable String subscriber,
        Instant at,
        @Nullable Long run,
        @Nullable ProblemCode code,
        String detail) {

    enum EventType {
        FAILED,
        DEGRADED,
        STOPPED,
        HEALED,
        RECOVERED,
        SCHEMA_CHANGED
    }

    /** Says in plain text what happened. */
    String sentence() {
        String verb = switch (event) {
            case FAILED -> "has failed";
            case DEGRADED -> "goes on without some tables";
            case STOPPED -> "has stopped, and needs a reinit";
            case HEALED -> "has healed itself with a load";
            case RECOVERED -> "has recovered";
            case SCHEMA_CHANGED -> "has changed its schema";
        };
        return "Tidemark: %s %s. %s"
                .formatted(
                        replication == null ? entity + "/" + subscriber : "the replication " + replication,
                        verb,
                        detail);
    }
}
