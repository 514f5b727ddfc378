package dev.tidemark.connect.reader;

import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.client.ServiceException;
import dev.tidemark.connect.config.EntitySettings;
import dev.tidemark.connect.convert.SourceOffset;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one entity going through the service's outages, and stops it alone at a row that cannot be sent. */
public final class EntityReader implements SourceReader {
    private static final Logger LOG = LoggerFactory.getLogger(EntityReader.class);

    private static final Duration REMINDER_INTERVAL = Duration.ofMinutes(1);

    private final RemoteSubscription subscription;
    private final EntitySettings settings;
    private final SourcePartition partition;
    private final RetryPause pause;
    private @Nullable SubscriptionReader reader;

    private @Nullable String stopReason;
    private Instant remindAt = Instant.MIN;
    private boolean rewound;

    public EntityReader(
            RemoteSubscription subscription,
            EntitySettings settings,
            SourcePartition partition,
            Duration longestBackoff) {
        this.subscription = subscription;
        this.settings = settings;
        this.partition = partition;
        pause = new RetryPause(subscription, longestBackoff);
    }

    @Override
    public Optional<String> stopReason() {
        return Optional.ofNullable(stopReason);
    }

    @Override
    public boolean takeTurn() throws InterruptedException {
        if (!pause.isOver()) {
            return false;
        }
        try {
            if (reader == null) {
                reader = open();
            }
            reader.acknowledge();
            boolean advanced = mayGoOn() && reader.advance();
            pause.reset();
            return advanced;
        } catch (DataException e) {
            stopReason = e.getMessage();
            return false;
        } catch (ServiceException e) {
            pause.after(e);
            return false;
        }
    }

    private boolean mayGoOn() throws InterruptedException {
        Optional<SourceOffset> dropped = partition.dropped().first();
        if (dropped.isPresent() && !rewound) {
            if (!rewindBefore(dropped.get())) {
                return false;
            }
            rewound = true;
            stopReason = ("Connect dropped the row of %s at offset %s under errors.tolerance=all. If it is too large,"
                            + " raise %s and the topic's max.message.bytes. If a transformation is meant to drop rows,"
                            + " set errors.tolerance=none. With errors.log.enable=true, the worker logs the cause.")
                    .formatted(settings.entity(), dropped.get(), EntitySettings.PRODUCER_LIMIT);
        }
        if (stopReason != null && Instant.now().isAfter(remindAt)) {
            LOG.error("{} is stopped until its task restarts. {}", subscription, stopReason);
            remindAt = Instant.now().plus(REMINDER_INTERVAL);
        }
        return stopReason == null;
    }

    /**
     * An exactly-once worker reports a dropped record only after it has stored the offsets of later ones. Only a record
     * can store an offset, so one that was written goes again, now with an offset before the dropped one.
     *
     * @return false if the worker has yet to report a written record
     */
    private boolean rewindBefore(SourceOffset dropped) throws InterruptedException {
        Optional<RunRecord> written = partition.dropped().lastWritten();
        boolean passed = partition
                .storedOffset()
                .filter(stored -> !dropped.isAfter(stored))
                .isPresent();
        if (passed && written.isPresent()) {
            partition.send(List.of(written.get()));
        }
        return !passed || written.isPresent();
    }

    private SubscriptionReader open() {
        Optional<SourceOffset> stored = partition.storedOffset();
        if (stored.isPresent() && !subscription.exists()) {
            // Registering it anew would pass over all that has changed since it was dropped.
            throw stored.get().unusable(subscription, "the subscription does not exist");
        }
        if (stored.isPresent()
                && stored.get().created() != 0
                && subscription.wasCreatedAfter(
                        Instant.ofEpochMilli(stored.get().created() + 1))) {
            throw stored.get().unusable(subscription, "the subscription has been dropped and registered again");
        }
        subscription.register(settings.subscription(), settings.deletesOnReplace(), false);
        if (subscription.spills()) {
            return new StoredRunsReader(subscription, settings, partition, stored);
        }
        LOG.warn("{} has no spill, so rows that are under way when the task ends are lost", subscription);
        return new StreamingReader(subscription, settings, partition);
    }
}
