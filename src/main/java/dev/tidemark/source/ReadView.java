package dev.tidemark.source;

import java.util.List;

/** Several origins as of one instant, on one connection. One cursor is open at a time, among all of them. */
public record ReadView(List<Snapshot> snapshots) implements AutoCloseable {
    @Override
    public void close() {
        snapshots.forEach(Snapshot::close);
    }
}
