package dev.tidemark.connect.reader;

import dev.tidemark.connect.client.ServiceException;
import dev.tidemark.connect.convert.SourceOffset;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits longer after each failure in a row, with jitter, so that tasks do not all come back at once. */
final class RetryPause {
    private static final Logger LOG = LoggerFactory.getLogger(RetryPause.class);
    private static final long FIRST_MILLIS = 500;

    private final Object reader;
    private final Duration longest;
    private long millis;
    private Instant retryAt = Instant.MIN;

    RetryPause(Object reader, Duration longest) {
        this.reader = reader;
        this.longest = longest;
    }

    boolean isOver() {
        return !Instant.now().isBefore(retryAt);
    }

    void reset() {
        millis = 0;
    }

    /** Fails the task unless the cause may pass. */
    void after(ServiceException cause) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (!cause.isTransient()) {
            throw new ConnectException(reader + ": " + cause.getMessage() + remedy(cause));
        }
        millis = Math.min(Math.max(FIRST_MILLIS, 2 * millis), longest.toMillis());
        long jittered = ThreadLocalRandom.current().nextLong(millis / 2, millis + 1);
        retryAt = Instant.now().plusMillis(jittered);
        LOG.warn("{}: {} Trying again in {} ms.", reader, cause.getMessage(), jittered);
    }

    private static String remedy(ServiceException e) {
        return switch (e.code()) {
            case "NEEDS_REINIT", "REINIT_REQUIRED", "EXPIRED" -> " " + SourceOffset.HOW_TO_RESET;
            default -> "";
        };
    }
}
