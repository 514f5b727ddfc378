package dev.tidemark.connect;

/** One way to get a subscription's rows. */
sealed interface Feed permits StoredFeed, StreamedFeed {

    /** Takes one step, and tells whether there was one to take. A step that failed can be taken again. */
    boolean advance() throws InterruptedException;
}
