package dev.tidemark.store.journal;

import java.util.UUID;

/** The right to append to one journal. It lapses when another instance takes it, or the journal goes. */
public record JournalLease(String journal, String connection, UUID holder) {
    /** Ends a reader that has lost its lease. */
    public static final class Revoked extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Revoked() {
            super(null, null, false, false);
        }
    }
}
