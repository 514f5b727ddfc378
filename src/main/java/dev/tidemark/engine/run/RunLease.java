package dev.tidemark.engine.run;

import dev.tidemark.definition.subscription.SubscriptionId;

/** The right to write one run. It lapses when the run ends or a later attempt takes it. */
public record RunLease(SubscriptionId subscription, long runId, long number, int attempt) {

    /** Ends an attempt that has lost its lease. */
    public static final class Lapsed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Lapsed() {
            super(null, null, false, false);
        }
    }
}
