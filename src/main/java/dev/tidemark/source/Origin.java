package dev.tidemark.source;

/** Where an entity's rows come from. */
public sealed interface Origin {

    /** A table or view, as typed or, from {@link Source#describe}, in the vendor's unambiguous spelling. */
    record Table(String name) implements Origin {}

    record Query(String sql) implements Origin {}

    /** A set-returning function. */
    record Function(String name) implements Origin {}

    record EntitySet(String service, String name) implements Origin {}
}
