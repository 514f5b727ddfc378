package dev.tidemark.source;

/**
 * One privilege that our role needs in a source.
 *
 * @param grant the statement that gives it
 */
public record Privilege(String privilege, String object, boolean held, String grant) {}
