package dev.tidemark.definition.subscription;

/** What a subscription does when it may have missed changes. */
public enum OnGap {
    /** The next run is a load that replaces the reader's copy. */
    HEAL,
    /** No run starts before a person asks for a reinit. */
    STOP
}
