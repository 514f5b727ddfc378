package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.log.LogReaders;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.Horizon;
import dev.tidemark.store.journal.JournalStatus;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Fixes a run's bounds. They are two positions, which its request and plan hold. */
final class BinlogPlanner {
    private static final String NO_BOUNDS = "{}";
    private static final String FOR_THE_READER = "Waiting for the reader of the binary log.";

    /** A run that gives up waiting pauses before it looks again, and the reader may arrive meanwhile. */
    private static final Duration CATCHING_UP = Duration.ofSeconds(5);

    private final BinlogContext context;
    private final CapturedSubscription subscription;
    private final CaptureRequest request;
    private final MysqlSource source;

    BinlogPlanner(BinlogContext context) {
        this.context = context;
        subscription = context.subscription();
        request = context.request();
        source = context.source();
    }

    /**
     * The position is taken once the reader records the table.
     *
     * @param memo the name of the load, if it has been waiting
     */
    Planning initialLoad(LogReaders readers, @Nullable String memo) {
        UUID load = memo == null ? UUID.randomUUID() : UUID.fromString(memo);
        Planning waiting = new Planning.Waiting(FOR_THE_READER, load.toString());
        LoggedTable table = source.callAsGranted(connection -> {
            LoggedTable found = LoggedTable.of(connection, subscription.entity());
            new BinlogRequirements(connection).require(List.of(found.schema()));
            return found;
        });
        try {
            if (!hold(load, table)) {
                return waiting;
            }
            readers.wake();
            Predicate<JournalStatus> recording = journal -> journal.origin() != null
                    && context.feeds(load).stream().allMatch(feed -> feed.stage() != Feed.Stage.NEW);
            if (!context.journals().await(context.journal(), recording, BinlogContext.PATIENCE)) {
                return waiting;
            }
            long recordedFrom = context.journals()
                    .find(context.journal())
                    .map(JournalStatus::position)
                    .orElse(Long.MAX_VALUE);
            JournalBounds now = context.locate(source.bounds()).orElse(null);
            if (now == null || now.seen() < recordedFrom) {
                return waiting;
            }
            Position first = BinlogPosition.at(load, now.shift(), now.seen()).stored();
            return Plan.of(first, NO_BOUNDS).selecting(null, first.pointer()).resumableIf(!context.allVersions());
        } catch (Problem problem) {
            if (problem.code() != ProblemCode.NEEDS_REINIT) {
                throw problem;
            }
            return waiting;
        }
    }

    /** Returns false if that has to wait. A hold that this load has made already stays, so that its feeds are not new again. */
    private boolean hold(UUID load, LoggedTable table) {
        VersionSpec versions = null;
        if (context.allVersions()) {
            BinlogServer.Bounds now = source.bounds();
            BinlogOrigin origin = context.origin().orElse(BinlogOrigin.startingAt(now.server(), 0));
            if (!origin.server().equals(now.server())) {
                context.locate(now);
                return false;
            }
            // The columns are read after the place and the table before it. The run finds out if they differ.
            versions = source.call(
                    connection -> VersionSpec.of(connection, subscription, table, load, now.seen() + origin.shift()));
        }
        boolean held = context.holds()
                .find(subscription.id())
                .filter(hold -> hold.load().equals(load) && hold.lost() == null)
                .isPresent();
        if (!held || !LoggedTable.Spec.of(context.feeds(load).get(0)).records(table, versions)) {
            request.fence().run();
            context.holds()
                    .hold(
                            BinlogContext.journalOf(subscription.entity()),
                            subscription.id(),
                            load,
                            table.feeds(versions));
        }
        return true;
    }

    /** @param memo where the log ended when the run was first planned, if it has been waiting for the reader */
    Planning delta(@Nullable String memo) {
        BinlogPosition from = BinlogPosition.of(request.position());
        if (from.reload() != null) {
            throw Reloads.because(from.reload());
        }
        JournalBounds now = context.locate(source.bounds()).orElse(null);
        List<Feed> feeds = context.feeds(from.load());
        if (now == null) {
            if (source.isPinned()) {
                throw BinlogRun.movedAway();
            }
            return new Planning.Waiting(FOR_THE_READER, null);
        }
        context.requireSameLog(from, now);
        // A busy log has always moved on, so a run that has waited goes only as far as it first asked.
        long seen = memo == null || source.isPinned() ? now.seen() : Math.min(now.seen(), Long.parseLong(memo));
        long unseen = source.isPinned() ? now.unseen() : seen;
        if (!context.journals().awaitPosition(context.journal(), unseen, CATCHING_UP)) {
            return new Planning.Waiting("Waiting for the log's reader to catch up.", String.valueOf(seen));
        }
        LoggedTable table = source.call(connection -> LoggedTable.of(connection, subscription.entity()));
        BinlogPosition to = BinlogPosition.at(from.load(), now.shift(), Math.max(from.seen(), seen));
        // A resumed run would look its remaining rows up later, and so show half a transaction.
        Plan plan = Plan.of(to.stored(), NO_BOUNDS)
                .selecting(from.pointer(), to.pointer())
                .resumableIf(false);
        Plan judged = context.allVersions()
                ? plan.emptyIf(hasNoVersions(table, feeds.get(0), from, unseen))
                : ofKeys(plan, table, feeds, from, unseen);
        context.requireKept(from);
        return judged;
    }

    private boolean hasNoVersions(LoggedTable table, Feed feed, BinlogPosition from, long to) {
        return table.equals(LoggedTable.Spec.of(feed).table())
                && context.chunks()
                        .between(feed.id(), Horizon.before(from.seen()), Horizon.before(to))
                        .isEmpty();
    }

    private Plan ofKeys(Plan plan, LoggedTable table, List<Feed> feeds, BinlogPosition from, long to) {
        BinlogContext.requireSame(table, feeds.get(0));
        Plan keyed = plan.emptyIf(context.keys(feeds.get(0), from.seen(), to) == 0);
        if (context.keys(feeds.get(1), from.judged(), to) == 0) {
            return keyed;
        }
        if (!subscription.entity().delta().reconciles()) {
            throw ProblemCode.NEEDS_REINIT.because(BinlogTransactions.UNSHOWN);
        }
        return keyed.compared();
    }

    Plan repeat() {
        BinlogPosition to = BinlogPosition.of(request.position());
        Plan plan = Plan.of(null, NO_BOUNDS).resumableIf(!context.allVersions());
        if (request.repeatPosition() == null) {
            return plan.selecting(null, to.pointer());
        }
        BinlogPosition from = BinlogPosition.of(request.repeatPosition());
        context.requireKept(from);
        return plan.selecting(from.pointer(), to.pointer());
    }
}
