package dev.tidemark.store.journal;

import java.util.Set;

/** Published on the reader's thread once the journal holds new changes for the subscriptions with these ids. */
public record JournalAppended(Set<Long> subscriptions) {}
