package dev.tidemark.capture.postgres;

/**
 * What the catalogue says of a column.
 *
 * @param identity differs for another column of the same name, and for another formula of a virtual one
 * @param version the xmin of its catalogue row, which also shows a change that was undone
 */
public record ColumnVersion(String identity, long type, long version) {
    /** Only a virtual column has a formula in its identity. */
    public boolean computedOnRead() {
        return identity.contains(".");
    }
}
