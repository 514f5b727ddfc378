package dev.tidemark.sink;

/**
 * What the rest of the service must know of one table in a sink.
 *
 * @param claim names for users what no other subscription may write to
 * @param appends whether a row that comes twice is kept twice
 * @param needsChangeTime whether runs must carry the time of each change
 */
public record SinkTable(String claim, boolean appends, boolean needsChangeTime) {}
