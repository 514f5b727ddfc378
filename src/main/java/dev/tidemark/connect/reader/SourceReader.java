package dev.tidemark.connect.reader;

import java.util.Optional;

/** What a task reads in turns: an entity or a replication. */
public interface SourceReader {
    /** Tells whether there was anything to do. */
    boolean takeTurn() throws InterruptedException;

    /** Says why it reads no more, while the others of its task go on. */
    default Optional<String> stopReason() {
        return Optional.empty();
    }
}
