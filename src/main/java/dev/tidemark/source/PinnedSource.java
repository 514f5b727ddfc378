package dev.tidemark.source;

/**
 * A source whose snapshots all show one instant, until this is closed. A table that was rewritten or altered since then
 * fails as unavailable.
 *
 * @param concurrent whether several snapshots may be open at a time
 */
public record PinnedSource(Source source, boolean concurrent, Runnable release) implements AutoCloseable {
    @Override
    public void close() {
        release.run();
    }
}
