package dev.tidemark.connect.reader;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.convert.SourceOffset;
import org.jspecify.annotations.Nullable;

/** What has become of the records of one run. The reader and the worker's threads share it. */
final class RunDelivery {
    private final RemoteRun run;
    private long unsettled;
    private @Nullable SourceOffset lastWritten;

    RunDelivery(RemoteRun run) {
        this.run = run;
    }

    RemoteRun run() {
        return run;
    }

    synchronized void handOver(int records) {
        unsettled += records;
    }

    synchronized void settle(SourceOffset offset, boolean written) {
        unsettled--;
        if (written && (lastWritten == null || offset.isAfter(lastWritten))) {
            lastWritten = offset;
        }
    }

    synchronized boolean isSettled() {
        return unsettled == 0;
    }

    /** Connect stores no offset for a dropped record, so only the written ones count. */
    synchronized boolean isCoveredBy(SourceOffset stored) {
        return isSettled() && (lastWritten == null || !lastWritten.isAfter(stored));
    }
}
