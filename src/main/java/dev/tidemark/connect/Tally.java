package dev.tidemark.connect;

import org.jspecify.annotations.Nullable;

/** What has become of the records of one run. The reader and the worker's threads share it. */
final class Tally {
    private final RemoteRun run;
    private long unsettled;
    private @Nullable Offset lastWritten;

    Tally(RemoteRun run) {
        this.run = run;
    }

    RemoteRun run() {
        return run;
    }

    synchronized void handOver(int records) {
        unsettled += records;
    }

    /** A record that was not written was dropped by a transformation, or by {@code errors.tolerance}. */
    synchronized void settle(Offset offset, boolean written) {
        unsettled--;
        if (written && (lastWritten == null || offset.isAfter(lastWritten))) {
            lastWritten = offset;
        }
    }

    synchronized boolean isSettled() {
        return unsettled == 0;
    }

    /** Connect stores no offset for a dropped record, so only the written ones count. */
    synchronized boolean isCoveredBy(Offset stored) {
        return isSettled() && (lastWritten == null || !lastWritten.isAfter(stored));
    }
}
