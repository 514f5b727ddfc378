package dev.tidemark.connect.reader;

import dev.tidemark.connect.client.Download;
import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.config.EntitySettings;
import dev.tidemark.connect.convert.SourceOffset;
import java.time.Instant;

/** Reads a subscription without a spill. The service moves on with the last byte, so a row comes at most once. */
final class StreamingReader implements SubscriptionReader {
    private final RemoteSubscription subscription;
    private final EntitySettings settings;
    private final SourcePartition partition;
    private Instant nextRun;

    StreamingReader(RemoteSubscription subscription, EntitySettings settings, SourcePartition partition) {
        this.subscription = subscription;
        this.settings = settings;
        this.partition = partition;
        nextRun = settings.schedule().first(subscription.newestRun().map(RemoteRun::createdAt));
    }

    @Override
    public boolean advance() throws InterruptedException {
        Instant now = Instant.now();
        if (now.isBefore(nextRun)) {
            return false;
        }
        try (Download delta = subscription.openDelta()) {
            RemoteRun run = subscription.run(Long.parseLong(delta.header("Tidemark-Run")));
            new RunBatcher(run, settings, partition, SourceOffset.startOf(run.number())).readPackage(delta);
        }
        nextRun = settings.schedule().after(now);
        return true;
    }
}
