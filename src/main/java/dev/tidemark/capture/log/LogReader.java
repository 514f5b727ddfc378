package dev.tidemark.capture.log;

import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Source;
import dev.tidemark.store.journal.JournalWriter;

/** Follows the log of one kind of database. Each is a Spring bean. */
public interface LogReader {
    boolean serves(Source source);

    /** Fills the journal from its position on, until it is cancelled or fails. After either it may be called again. */
    void follow(Source source, JournalWriter journal, Cancellation cancellation);
}
