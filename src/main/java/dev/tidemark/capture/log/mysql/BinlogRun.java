package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.FullScan;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.log.LogReaders;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.PinnedSource;
import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.Horizon;
import dev.tidemark.store.journal.JournalHold;
import dev.tidemark.store.journal.JournalHolds;
import dev.tidemark.store.journal.JournalName;
import dev.tidemark.store.journal.JournalStatus;
import dev.tidemark.store.journal.Journals;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Plans and reads the runs of one subscription. A run's bounds are two positions, which its request and plan hold. */
record BinlogRun(
        CapturedSubscription subscription,
        CaptureRequest request,
        Journals journals,
        JournalHolds holds,
        Chunks chunks) {
    private static final String NO_BOUNDS = "{}";
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    /** The passes over the journal grow with the square of this, so beyond it a load is quicker. */
    private static final long MOST_ENTRIES = 5_000_000;

    static JournalName journalOf(CapturedEntity entity) {
        return new JournalName(entity.installation(), entity.source().name());
    }

    /**
     * The position is taken once the reader records the table.
     *
     * @param memo the name of the load, if it has been waiting
     */
    Planning initialLoad(LogReaders readers, @Nullable String memo) {
        UUID load = memo == null ? UUID.randomUUID() : UUID.fromString(memo);
        LoggedTable table = source().callAsGranted(connection -> {
            LoggedTable found = LoggedTable.of(connection, subscription.entity());
            new BinlogRequirements(connection).require(found);
            return found;
        });
        Planning waiting = new Planning.Waiting("Waiting for the reader of the binary log.", load.toString());
        try {
            if (holds.find(subscription.id())
                            .filter(hold -> hold.load().equals(load) && hold.lost() == null)
                            .isEmpty()
                    || !LoggedTable.Spec.of(feeds(load).get(0)).table().equals(table)) {
                request.fence().run();
                holds.hold(journalOf(subscription.entity()), subscription.id(), load, table.feeds());
            }
            readers.wake();
            String server = source().call(connection -> new BinlogServer(connection).identity());
            Predicate<JournalStatus> recording = journal -> BinlogReader.follows(journal.origin(), server)
                    && feeds(load).stream().allMatch(feed -> feed.stage() != Feed.Stage.NEW);
            if (!journals.await(journal(), recording, PATIENCE)) {
                return waiting;
            }
            long recordedFrom =
                    journals.find(journal()).map(JournalStatus::position).orElse(Long.MAX_VALUE);
            BinlogServer.Bounds now = source().bounds();
            if (now.seen() < recordedFrom) {
                return waiting;
            }
            Position first = BinlogPosition.at(load, server, now.seen()).stored();
            return Plan.of(first, NO_BOUNDS).selecting(null, first.pointer());
        } catch (Problem problem) {
            if (problem.code() != ProblemCode.NEEDS_REINIT) {
                throw problem;
            }
            return waiting;
        }
    }

    /** @param memo where the log ended when the run was first planned, if it has been waiting for the reader */
    Planning delta(@Nullable String memo) {
        BinlogPosition from = BinlogPosition.of(request.position());
        BinlogServer.Bounds now = source().bounds();
        requireSameLog(from, now);
        List<Feed> feeds = feeds(from.load());
        // A busy log has always moved on, so a run that has waited goes only as far as it first asked.
        long seen = memo == null || source().isPinned() ? now.seen() : Math.min(now.seen(), Long.parseLong(memo));
        long unseen = source().isPinned() ? now.unseen() : seen;
        if (!journals.awaitPosition(journal(), unseen, PATIENCE)) {
            return new Planning.Waiting("Waiting for the log's reader to catch up.", String.valueOf(seen));
        }
        source().call(connection -> requireSameTable(connection, feeds));
        long entries = entries(feeds.get(0), from.seen(), unseen);
        boolean doubtful = entries(feeds.get(1), from.judged(), unseen) > 0;
        requireKept(from);
        if (doubtful && !subscription.entity().delta().reconciles()) {
            throw ProblemCode.NEEDS_REINIT.because(
                    "The binary log does not show the rows of a write, which was logged as a"
                            + " statement, or was an XA transaction that its reader could not keep.");
        }
        BinlogPosition to = BinlogPosition.at(from.load(), from.server(), Math.max(from.seen(), seen));
        Plan plan = Plan.of(to.stored(), NO_BOUNDS)
                .selecting(from.pointer(), to.pointer())
                .emptyIf(entries == 0);
        return doubtful ? plan.compared() : plan;
    }

    Plan repeat() {
        BinlogPosition to = BinlogPosition.of(request.position());
        Plan plan = Plan.of(null, NO_BOUNDS);
        if (request.repeatPosition() == null) {
            return plan.selecting(null, to.pointer());
        }
        BinlogPosition from = BinlogPosition.of(request.repeatPosition());
        requireKept(from);
        return plan.selecting(from.pointer(), to.pointer());
    }

    Plan read(Plan plan, RunWriter writer) {
        boolean repeats = request.type() == RunType.REPEAT && request.repeatPosition() != null;
        if (plan.next() == null && !repeats) {
            FullScan.read(subscription, request, writer);
            return plan;
        }
        BinlogPosition planned = BinlogPosition.of(repeats ? request.position() : plan.next());
        try (PinnedSource pinned = source().pinned(writer.cancellation());
                MysqlSnapshot snapshot = ((MysqlSource) pinned.source())
                        .snapshot(subscription.entity().origin(), writer.cancellation())) {
            BinlogServer.Bounds now = ((MysqlSource) pinned.source()).bounds();
            requireSameLog(planned, now);
            List<Feed> feeds = feeds(planned.load());
            snapshot.call(connection -> requireSameTable(connection, feeds));
            // The reader is brought to exactly the snapshot's instant. A resumed run has rows of an earlier snapshot,
            // and so goes only as far as its plan.
            boolean asPlanned = repeats || !writer.checkpoint().isEmpty();
            if (request.type() == RunType.INIT) {
                FullScan.read(snapshot, subscription, request, writer);
            } else {
                BinlogPosition from = BinlogPosition.of(repeats ? request.repeatPosition() : request.position());
                readChanges(snapshot, feeds.get(0), from, asPlanned ? planned.seen() : now.unseen(), writer);
            }
            if (repeats) {
                return plan;
            }
            BinlogPosition to = asPlanned ? planned : planned.seeing(now.seen());
            writer.withCompletion(() -> holds.reached(subscription.id(), to.load(), Horizon.before(to.judged())));
            return plan.leadingTo(to.stored()).selecting(plan.from(), to.pointer());
        }
    }

    private void readChanges(MysqlSnapshot snapshot, Feed feed, BinlogPosition from, long to, RunWriter writer) {
        while (!journals.awaitPosition(journal(), to, PATIENCE)) {
            writer.cancellation().check();
            requireKept(from);
        }
        entries(feed, from.seen(), to);
        new KeyLookup(snapshot, subscription, writer).read(reader -> {
            chunks.read(feed, Horizon.before(from.seen()), Horizon.before(to), reader);
            requireKept(from);
        });
    }

    /** Asks for a load if the log could not tell of a change. */
    private long entries(Feed feed, long from, long to) {
        Chunks.Span span = chunks.between(feed.id(), Horizon.before(from), Horizon.before(to));
        if (span.gap() != null) {
            throw Reloads.because(span.gap());
        }
        if (span.entries() > MOST_ENTRIES) {
            throw Reloads.because(
                    "There were more than " + MOST_ENTRIES + " changes since the last run, so a load is quicker.");
        }
        return span.entries();
    }

    private void requireKept(BinlogPosition from) {
        boolean repeats = request.type() == RunType.REPEAT;
        JournalHold hold = holds.require(
                subscription.id(),
                repeats ? BinlogPosition.of(request.position()).load() : from.load());
        if (!hold.load().equals(from.load()) || !Horizon.before(from.judged()).covers(hold.keepFrom())) {
            throw repeats
                    ? ProblemCode.EXPIRED.because(
                            "The changes of the last run have been pruned from the journal, so it cannot be"
                                    + " repeated. Use recovery for a stored run, or run FULL.")
                    : ProblemCode.NEEDS_REINIT.because("The journal was pruned beyond this subscription's position.");
        }
    }

    private void requireSameLog(BinlogPosition position, BinlogServer.Bounds now) {
        if (!now.server().equals(position.server()) || (now.unseen() < position.seen() && !source().isPinned())) {
            throw ProblemCode.NEEDS_REINIT.because(
                    "The source is another server than before, or its binary log was reset.");
        }
    }

    private LoggedTable requireSameTable(Connection connection, List<Feed> feeds) throws SQLException {
        LoggedTable table = LoggedTable.of(connection, subscription.entity());
        if (!table.equals(LoggedTable.Spec.of(feeds.get(0)).table())) {
            throw Reloads.because(table.shown() + " was altered, and has other columns.");
        }
        return table;
    }

    /** That of the keys, and that of the doubts. Reports a gap if the journal has given them up. */
    private List<Feed> feeds(UUID load) {
        return holds.feedsOf(holds.require(subscription.id(), load));
    }

    private String journal() {
        return journalOf(subscription.entity()).value();
    }

    private MysqlSource source() {
        return (MysqlSource) subscription.source();
    }
}
