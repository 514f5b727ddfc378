package dev.tidemark.capture.pointer.guard;

/**
 * A transaction that may yet commit a row behind the pointer.
 *
 * @param id the same in every listing for as long as the transaction lasts
 * @param holder who it is, for users
 */
public record OpenTransaction(String id, String holder) {}
