package dev.tidemark.connect.reader;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.client.ServiceException;
import dev.tidemark.connect.config.EntitySettings;
import dev.tidemark.connect.convert.SourceOffset;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads complete runs from the spill, in order, and asks for a new one when none is left and it is time. */
final class StoredRunsReader implements SubscriptionReader {
    private static final Logger LOG = LoggerFactory.getLogger(StoredRunsReader.class);
    private static final Duration WHILE_A_RUN_IS_GOING = Duration.ofMillis(500);
    /** A schedule or an operator may start a run at any time. */
    private static final Duration WHILE_IDLE = Duration.ofSeconds(10);

    private final RemoteSubscription subscription;
    private final EntitySettings settings;
    private final SourcePartition partition;
    private final RunAcknowledger acknowledger;
    private final Deque<RunBatcher> unread = new ArrayDeque<>();

    /** Every run up to this one has been read, waits in {@link #unread}, or holds nothing. */
    private @Nullable SourceOffset seen;
    /** The run that this task started or saw going. Its failure is news; an older failure is resumed. */
    private long watched;

    private Instant nextRun;
    private Instant nextLook = Instant.MIN;

    StoredRunsReader(
            RemoteSubscription subscription,
            EntitySettings settings,
            SourcePartition partition,
            Optional<SourceOffset> stored) {
        this.subscription = subscription;
        this.settings = settings;
        this.partition = partition;
        acknowledger = new RunAcknowledger(subscription, partition);
        nextRun = settings.schedule().first(subscription.newestRun().map(RemoteRun::createdAt));
        stored.ifPresentOrElse(this::startBehind, this::startBehindConfirmedRuns);
    }

    private void startBehind(SourceOffset offset) {
        // Behind its last record, a run needs no rows any more.
        Predicate<RemoteRun> usable = offset.last() ? RemoteRun::isComplete : RemoteRun::isReadable;
        if (subscription.findRun(offset.run()).filter(usable).isEmpty() && loadMakesUpFor(offset.run())) {
            seen = offset;
            // A restored service may have forgotten confirmations, and a full backlog would hold up the load.
            subscription
                    .newestRun(run -> run.isComplete() && run.number() < offset.run())
                    .ifPresent(run -> acknowledger.expect(new RunDelivery(run)));
            return;
        }
        RemoteRun run = offset.locate(subscription);
        seen = offset.in(run);
        if (offset.last()) {
            acknowledger.expect(new RunDelivery(run));
        } else {
            unread.add(new RunBatcher(run, settings, partition, offset));
        }
        LOG.info("{} goes on behind offset {}", subscription, offset);
    }

    private void startBehindConfirmedRuns() {
        subscription.newestRun(RemoteRun::hasConfirmedRows).ifPresent(run -> {
            seen = SourceOffset.startOf(run.number()).in(run);
            LOG.info("{} has no offset in Kafka, and begins behind the confirmed run {}", subscription, run.number());
        });
    }

    @Override
    public void acknowledge() {
        acknowledger.acknowledgeWhatKafkaHas();
    }

    @Override
    public boolean advance() throws InterruptedException {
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

    private void readPackage(RunBatcher batcher) throws InterruptedException {
        RemoteRun run = batcher.run();
        if (!batcher.hasPackagesLeft()) {
            acknowledger.expect(batcher.delivery());
            unread.remove();
            return;
        }
        try {
            batcher.readPackage(subscription.openPackage(run.number(), batcher.nextPackage()));
        } catch (ServiceException e) {
            if (!isLost(run.number())) {
                throw e;
            }
            passOver(run);
            unread.remove();
        }
    }

    /** The service loses a run that is damaged or expires, and a restored service lacks its latest ones. */
    private boolean isLost(long run) {
        return subscription.findRun(run).filter(RemoteRun::isReadable).isEmpty();
    }

    private void passOver(RemoteRun lost) {
        if (!loadMakesUpFor(lost.number())) {
            throw new ConnectException("%s: run %d has expired, and Kafka does not have it. %s"
                    .formatted(subscription, lost.number(), SourceOffset.HOW_TO_RESET));
        }
    }

    private boolean loadMakesUpFor(long lostRun) {
        boolean replaced = subscription.isReplacedAfter(lostRun);
        if (replaced) {
            LOG.warn("{} goes on without run {}, which is lost. A later load makes up for it.", subscription, lostRun);
        }
        return replaced;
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
            nextRun = settings.schedule().after(now);
            return now;
        }
        return Collections.min(List.of(nextRun, now.plus(WHILE_IDLE)));
    }

    /** Gives the first run that is going or has failed. Later ones wait for it. */
    private @Nullable RemoteRun queueCompleteRuns() {
        for (RemoteRun run : unseenRuns()) {
            if (run.isComplete() && run.expired() && run.rows() > 0) {
                passOver(run);
            } else if (run.isComplete() && (run.rows() > 0 || !run.isConfirmed())) {
                unread.add(new RunBatcher(run, settings, partition, SourceOffset.startOf(run.number())));
            } else if (!run.isComplete() && !run.isCancelled()) {
                return run;
            }
            seen = SourceOffset.startOf(run.number()).in(run);
        }
        return null;
    }

    /** Lists the runs behind {@link #seen}, oldest first. */
    private Iterable<RemoteRun> unseenRuns() {
        Deque<RemoteRun> runs = new ArrayDeque<>();
        subscription.newestFirst().takeWhile(this::isUnseen).forEachOrdered(runs::push);
        return runs;
    }

    private boolean isUnseen(RemoteRun run) {
        if (seen == null || run.number() > seen.run()) {
            return true;
        }
        if (seen.created() != 0 && run.createdAt().toEpochMilli() > seen.created()) {
            throw new ConnectException("%s cannot go on behind run %d: %s. %s"
                    .formatted(subscription, seen.run(), SourceOffset.RUN_NUMBER_REUSED, SourceOffset.HOW_TO_RESET));
        }
        return false;
    }
}
