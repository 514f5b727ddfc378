package dev.tidemark.connect;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens one entity's feed and keeps it going through the service's outages. */
final class EntityReader {
    private static final Logger LOG = LoggerFactory.getLogger(EntityReader.class);
    private static final long FIRST_BACKOFF_MILLIS = 500;

    private final RemoteSubscription subscription;
    private final EntitySettings settings;
    private final Outlet outlet;
    private final Duration longestBackoff;
    private @Nullable Feed feed;
    private long backoffMillis;
    private Instant retryAt = Instant.MIN;

    EntityReader(RemoteSubscription subscription, EntitySettings settings, Outlet outlet, Duration longestBackoff) {
        this.subscription = subscription;
        this.settings = settings;
        this.outlet = outlet;
        this.longestBackoff = longestBackoff;
    }

    /** Tells whether there was anything to do. */
    boolean takeTurn() throws InterruptedException {
        if (Instant.now().isBefore(retryAt)) {
            return false;
        }
        try {
            if (feed == null) {
                feed = open();
            }
            boolean advanced = feed.advance();
            backoffMillis = 0;
            return advanced;
        } catch (ServiceException e) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (!e.isTransient()) {
                throw new ConnectException(subscription + ": " + e.getMessage() + remedy(e));
            }
            backOff(e);
            return false;
        }
    }

    private Feed open() {
        Optional<Offset> stored = outlet.storedOffset();
        if (stored.isPresent() && !subscription.exists()) {
            // Registering it anew would pass over all that has changed since it was dropped.
            throw stored.get().unusable(subscription, "the subscription does not exist");
        }
        subscription.register(settings.subscription(), false);
        if (subscription.spills()) {
            return new StoredFeed(subscription, settings, outlet, stored);
        }
        LOG.warn("{} has no spill, so rows that are under way when the task ends are lost", subscription);
        return new StreamedFeed(subscription, settings, outlet);
    }

    private void backOff(ServiceException cause) {
        backoffMillis = Math.min(Math.max(FIRST_BACKOFF_MILLIS, 2 * backoffMillis), longestBackoff.toMillis());
        long jittered = ThreadLocalRandom.current().nextLong(backoffMillis / 2, backoffMillis + 1);
        retryAt = Instant.now().plusMillis(jittered);
        LOG.warn("{}: {} Trying again in {} ms.", subscription, cause.getMessage(), jittered);
    }

    private static String remedy(ServiceException e) {
        return switch (e.code()) {
            case "NEEDS_REINIT", "REINIT_REQUIRED", "EXPIRED" -> " " + Offset.HOW_TO_RESET;
            default -> "";
        };
    }
}
