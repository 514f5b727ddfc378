package dev.tidemark.connect.reader;

/** Reads a subscription's rows, either from its stored runs or as a stream. */
sealed interface SubscriptionReader permits StoredRunsReader, StreamingReader {

    /** Takes one step, and tells whether there was one to take. A step that failed can be taken again. */
    boolean advance() throws InterruptedException;

    /** Confirms the runs that Kafka holds by now. */
    default void acknowledge() {}
}
