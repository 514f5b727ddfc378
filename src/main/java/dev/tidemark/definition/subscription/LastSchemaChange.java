package dev.tidemark.definition.subscription;

import java.time.Instant;
import java.util.List;

/**
 * The most recent change of a subscription's columns.
 *
 * @param run the first run that had the new columns
 * @param changes one sentence for each column that is new, gone or of another type
 */
public record LastSchemaChange(long run, Instant at, List<String> changes) {}
