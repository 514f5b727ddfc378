package dev.tidemark.sink;

/**
 * How a copy differs from its source. Without a key, a changed row is one that is missing and one that is extra.
 *
 * @param missing rows that only the source has
 * @param extra rows that only the target has
 * @param different keys whose rows differ
 */
public record RowDifferences(long missing, long extra, long different) {
    public boolean none() {
        return missing + extra + different == 0;
    }
}
