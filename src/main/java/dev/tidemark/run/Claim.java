package dev.tidemark.run;

import dev.tidemark.subscription.SubscriptionId;

/** The right to write one run. It lapses when the run ends or a later attempt takes it. */
record Claim(SubscriptionId subscription, long runId, long number, int attempt) {

    /** Ends an attempt that has lost its claim. */
    static final class Lapsed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Lapsed() {
            super(null, null, false, false);
        }
    }
}
