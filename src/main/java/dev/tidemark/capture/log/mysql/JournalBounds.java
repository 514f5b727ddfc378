package dev.tidemark.capture.log.mysql;

/**
 * Where an instant of the source lies in the journal.
 *
 * @param shift what the journal adds to the places of this server's log
 * @param seen the instant shows every transaction before this place
 * @param unseen it shows none from this place on
 */
record JournalBounds(long shift, long seen, long unseen) {}
