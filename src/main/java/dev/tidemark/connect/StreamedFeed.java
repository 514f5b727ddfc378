package dev.tidemark.connect;

import java.time.Instant;

/** Reads a subscription without a spill. The service moves on with the last byte, so a row comes at most once. */
final class StreamedFeed implements Feed {
    private final RemoteSubscription subscription;
    private final EntitySettings settings;
    private final Outlet outlet;
    private Instant nextRun;

    StreamedFeed(RemoteSubscription subscription, EntitySettings settings, Outlet outlet) {
        this.subscription = subscription;
        this.settings = settings;
        this.outlet = outlet;
        nextRun = settings.cadence().first(subscription.newestRun().map(RemoteRun::createdAt));
    }

    @Override
    public boolean advance() throws InterruptedException {
        Instant now = Instant.now();
        if (now.isBefore(nextRun)) {
            return false;
        }
        try (Download delta = subscription.openDelta()) {
            RemoteRun run = subscription.run(Long.parseLong(delta.header("Tidemark-Run")));
            new RunReader(run, settings, outlet, Offset.startOf(run.number())).readPackage(delta);
        }
        nextRun = settings.cadence().after(now);
        return true;
    }
}
