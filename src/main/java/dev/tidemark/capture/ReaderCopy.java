package dev.tidemark.capture;

/**
 * What a ledger must know about the copy that a reader keeps.
 *
 * @param refusesLoads whether a load would bring rows that the reader chose to skip, or that it would append twice
 * @param deletesOnReplace whether the reader cannot clear its copy, and needs a delete for each key that went
 * @param expiredThrough the newest run that is no longer stored, and so can no longer be lost
 */
public record ReaderCopy(boolean refusesLoads, boolean deletesOnReplace, long expiredThrough) {
    public static final ReaderCopy PLAIN = new ReaderCopy(false, false, 0);
}
