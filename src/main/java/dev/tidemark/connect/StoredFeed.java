package dev.tidemark.connect;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads complete runs from the spill, in order, and asks for a new one when none is left and it is time. */
final class StoredFeed implements Feed {
    private static final Logger LOG = LoggerFactory.getLogger(StoredFeed.class);
    private static final Duration WHILE_A_RUN_IS_GOING = Duration.ofMillis(500);
    /** For runs that a schedule or an operator starts. */
    private static final Duration WHILE_IDLE = Duration.ofSeconds(10);

    private final RemoteSubscription subscription;
    private final EntitySettings settings;
    private final Outlet outlet;
    private final Confirmations confirmations;
    private final Deque<RunReader> unread = new ArrayDeque<>();

    /** Every run up to this one has been read, waits in {@link #unread}, or holds nothing. */
    private @Nullable RemoteRun seen;
    /** The run that this task started or saw going. Its failure is news; an older failure is resumed. */
    private long watched;

    private Instant nextRun;
    private Instant nextLook = Instant.MIN;

    StoredFeed(RemoteSubscription subscription, EntitySettings settings, Outlet outlet, Optional<Offset> stored) {
        this.subscription = subscription;
        this.settings = settings;
        this.outlet = outlet;
        confirmations = new Confirmations(subscription, outlet);
        nextRun = settings.cadence().first(subscription.newestRun().map(RemoteRun::createdAt));
        stored.ifPresentOrElse(this::startBehind, this::startBehindConfirmedRuns);
    }

    private void startBehind(Offset offset) {
        RemoteRun run = offset.locate(subscription);
        seen = run;
        if (offset.last()) {
            confirmations.expect(new Tally(run));
        } else {
            unread.add(new RunReader(run, settings, outlet, offset));
        }
        LOG.info("{} goes on behind offset {}", subscription, offset);
    }

    private void startBehindConfirmedRuns() {
        subscription.newestRun(run -> run.isConfirmed() && run.rows() > 0).ifPresent(run -> {
            seen = run;
            LOG.info("{} has no offset in Kafka, and begins behind the confirmed run {}", subscription, run.number());
        });
    }

    @Override
    public boolean advance() throws InterruptedException {
        confirmations.acknowledgeWhatKafkaHas();
        if (!unread.isEmpty()) {
            readPackage(unread.element());
            return true;
        }
        if (Instant.now().isBefore(nextLook)) {
            return false;
        }
        nextLook = look(Instant.now());
        return true;
    }

    private void readPackage(RunReader reader) throws InterruptedException {
        RemoteRun run = reader.run();
        if (reader.hasPackagesLeft()) {
            reader.readPackage(subscription.openPackage(run.number(), reader.nextPackage()));
            return;
        }
        if (run.replace() && run.rows() == 0) {
            LOG.warn(
                    "Run {} says that {} is empty now. No record can say so in the topic.", run.number(), subscription);
        }
        confirmations.expect(reader.tally());
        unread.remove();
    }

    /** Gives the time for the next look. */
    private Instant look(Instant now) {
        RemoteRun unfinished = queueCompleteRuns();
        if (!unread.isEmpty()) {
            return now;
        }
        if (unfinished != null && unfinished.isGoing()) {
            watched = unfinished.number();
            return now.plus(WHILE_A_RUN_IS_GOING);
        }
        if (unfinished != null && unfinished.number() == watched) {
            watched = 0;
            throw unfinished.failure();
        }
        if (unfinished != null || !now.isBefore(nextRun)) {
            watched = subscription.startRun().number();
            nextRun = settings.cadence().after(now);
            return now;
        }
        return Collections.min(List.of(nextRun, now.plus(WHILE_IDLE)));
    }

    /** Gives the first run that is going or has failed. Later ones wait for it. */
    private @Nullable RemoteRun queueCompleteRuns() {
        for (RemoteRun run : subscription.runsAfter(seen)) {
            if (run.isComplete() && run.expired() && run.rows() > 0) {
                throw new ConnectException("%s: run %d has expired, and Kafka does not have it. %s"
                        .formatted(subscription, run.number(), Offset.HOW_TO_RESET));
            } else if (run.isComplete() && (run.rows() > 0 || !run.isConfirmed())) {
                unread.add(new RunReader(run, settings, outlet, Offset.startOf(run.number())));
            } else if (!run.isComplete() && !run.isCancelled()) {
                return run;
            }
            seen = run;
        }
        return null;
    }
}
