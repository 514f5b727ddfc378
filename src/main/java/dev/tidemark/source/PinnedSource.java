package dev.tidemark.source;

import java.util.function.BooleanSupplier;

/**
 * A source whose snapshots all show one instant, until this is closed. A table that was rewritten or altered since then
 * fails as unavailable.
 *
 * @param concurrent whether several snapshots may be open at a time
 * @param intact false once a failed read has ended the instant for all others
 */
public record PinnedSource(Source source, boolean concurrent, BooleanSupplier intact, Runnable release)
        implements AutoCloseable {
    @Override
    public void close() {
        release.run();
    }
}
