package dev.tidemark.capture;

/**
 * How far a subscription has read.
 *
 * @param pointer what users see
 * @param state the capture's own versioned record as JSON, which nothing else reads
 */
public record Position(String pointer, String state) {}
