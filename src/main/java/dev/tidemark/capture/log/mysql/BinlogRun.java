package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.FullScan;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.PinnedSource;
import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.Horizon;
import java.util.List;

/** Reads a planned run, and brings its reader to exactly the instant of its snapshot. */
final class BinlogRun {
    private final BinlogContext context;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;
    private final RunWriter writer;
    private final boolean repeats;

    BinlogRun(BinlogContext context, RunWriter writer) {
        this.context = context;
        this.subscription = context.subscription();
        this.request = context.request();
        this.writer = writer;
        repeats = request.type() == RunType.REPEAT && request.repeatPosition() != null;
    }

    static Problem movedAway() {
        return ProblemCode.INTERRUPTED.because("The source has just become another server. Ask again.");
    }

    Plan read(Plan plan) {
        if (plan.next() == null && !repeats) {
            FullScan.read(subscription, request, writer);
            return plan;
        }
        BinlogPosition planned = BinlogPosition.of(repeats ? request.position() : plan.next());
        try (PinnedSource pinned = context.source().pinned(writer.cancellation());
                MysqlSnapshot snapshot = ((MysqlSource) pinned.source())
                        .snapshot(subscription.entity().origin(), writer.cancellation())) {
            JournalBounds now = awaitJournal(((MysqlSource) pinned.source()).bounds(), planned);
            Feed feed = context.feeds(planned.load()).get(0);
            // A resumed load has rows of an earlier snapshot, and so goes only as far as its plan.
            boolean asPlanned = repeats || !writer.checkpoint().isEmpty();
            BinlogPosition to = asPlanned ? planned : planned.seeing(now.shift(), now.seen());
            BinlogPosition reached = request.type() == RunType.INIT
                    ? load(snapshot, feed, to, now)
                    : readChanges(snapshot, feed, to, asPlanned ? planned.seen() : now.unseen(), now);
            if (repeats) {
                return plan;
            }
            writer.withCompletion(
                    () -> context.holds().reached(subscription.id(), reached.load(), Horizon.before(reached.judged())));
            return plan.leadingTo(reached.stored())
                    .selecting(plan.from(), reached.pointer())
                    .warning(reached.reload() == null ? List.of() : List.of(Reloads.NEXT_RUN));
        }
    }

    /** No row is shown before the journal has its transaction, so that a failover which loses it is noticed. */
    private JournalBounds awaitJournal(BinlogServer.Bounds bounds, BinlogPosition planned) {
        boolean caughtUp = false;
        while (true) {
            JournalBounds now = context.locate(bounds).orElse(null);
            context.holds().require(subscription.id(), planned.load());
            if (now == null) {
                throw movedAway();
            }
            context.requireSameLog(planned, now);
            if (caughtUp) {
                return now;
            }
            writer.cancellation().check();
            caughtUp = context.journals().awaitPosition(context.journal(), now.unseen(), BinlogContext.PATIENCE);
        }
    }

    private BinlogPosition load(MysqlSnapshot snapshot, Feed feed, BinlogPosition to, JournalBounds now) {
        context.requireSameTable(snapshot, feed);
        BinlogPosition exact = context.allVersions()
                ? to.seeing(
                        now.shift(),
                        new LoadPlace(snapshot, feed, subscription.entity().key(), writer.masking())
                                .within(now, context.chunks()))
                : to;
        FullScan.read(snapshot, subscription, request, writer);
        return exact;
    }

    /** @param keysTo the keys that were changed before this place are looked up */
    private BinlogPosition readChanges(
            MysqlSnapshot snapshot, Feed feed, BinlogPosition to, long keysTo, JournalBounds now) {
        BinlogPosition from = BinlogPosition.of(repeats ? request.repeatPosition() : request.position());
        if (context.allVersions()) {
            BinlogPosition reached = new BinlogVersions(context, snapshot, feed, writer).read(from, to, now.unseen());
            context.requireKept(from);
            return reached;
        }
        context.requireSameTable(snapshot, feed);
        context.keys(feed, from.seen(), keysTo);
        new KeyLookup(snapshot, subscription, writer).read(reader -> {
            context.chunks().read(feed, Horizon.before(from.seen()), Horizon.before(keysTo), reader);
            context.requireKept(from);
        });
        return to;
    }
}
