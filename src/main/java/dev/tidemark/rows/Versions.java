package dev.tidemark.rows;

/** Which states of a row a subscription gets. */
public enum Versions {
    /** Each changed key once a run, as it is by then. */
    LATEST,
    /** Every change, in commit order. */
    ALL
}
