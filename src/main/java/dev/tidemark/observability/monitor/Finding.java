package dev.tidemark.observability.monitor;

/** Something about a subscription that the person on call should know. */
record Finding(Severity severity, String headline, String detail, String remedy) {
    /** The worst comes first. The names are CSS classes, too. */
    enum Severity {
        BROKEN,
        WARNING,
        NOTE,
        FINE;

        boolean needsAttention() {
            return this == BROKEN || this == WARNING;
        }
    }
}
