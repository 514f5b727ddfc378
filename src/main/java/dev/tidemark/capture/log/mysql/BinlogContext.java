package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.RunType;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Versions;
import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.Horizon;
import dev.tidemark.store.journal.JournalHold;
import dev.tidemark.store.journal.JournalHolds;
import dev.tidemark.store.journal.JournalName;
import dev.tidemark.store.journal.Journals;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** One run of a subscription with its journal, and what both its planning and its reading must check. */
record BinlogContext(
        CapturedSubscription subscription,
        CaptureRequest request,
        Journals journals,
        JournalHolds holds,
        Chunks chunks) {
    static final Duration PATIENCE = Duration.ofSeconds(1);

    /** The passes over the journal grow with the square of this, so beyond it a load is quicker. */
    private static final long MOST_KEYS = 5_000_000;

    static JournalName journalOf(CapturedEntity entity) {
        return new JournalName(entity.installation(), entity.source().name());
    }

    String journal() {
        return journalOf(subscription.entity()).value();
    }

    MysqlSource source() {
        return (MysqlSource) subscription.source();
    }

    boolean allVersions() {
        return subscription.versions() == Versions.ALL;
    }

    Optional<BinlogOrigin> origin() {
        return journals.find(journal()).flatMap(status -> BinlogOrigin.of(status.origin()));
    }

    /** Empty while the reader follows another server, as just after a failover. */
    Optional<JournalBounds> locate(BinlogServer.Bounds bounds) {
        Optional<JournalBounds> found = origin().flatMap(origin -> origin.locate(bounds));
        if (found.isPresent()) {
            return found;
        }
        // The pool may have connections that still lead to the former server.
        source().reconnect();
        journals.await(
                journal(),
                status -> BinlogOrigin.of(status.origin())
                        .flatMap(origin -> origin.locate(bounds))
                        .isPresent(),
                PATIENCE);
        return origin().flatMap(origin -> origin.locate(bounds));
    }

    /** That of the keys and that of the doubts, or that of the whole rows. Reports a gap if the journal has given them up. */
    List<Feed> feeds(UUID load) {
        return holds.feedsOf(holds.require(subscription.id(), load));
    }

    /** Asks for a load if the log could not tell of a change. */
    long keys(Feed feed, long from, long to) {
        Chunks.Span span = chunks.between(feed.id(), Horizon.before(from), Horizon.before(to));
        if (span.gap() != null) {
            throw Reloads.because(span.gap());
        }
        if (span.entries() > MOST_KEYS) {
            throw Reloads.because(
                    "There were more than " + MOST_KEYS + " changes since the last run, so a load is quicker.");
        }
        return span.entries();
    }

    void requireKept(BinlogPosition from) {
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

    void requireSameLog(BinlogPosition position, JournalBounds now) {
        if (now.unseen() < position.seen() && !source().isPinned()) {
            throw ProblemCode.NEEDS_REINIT.because(BinlogSession.RESET);
        }
    }

    void requireSameTable(MysqlSnapshot snapshot, Feed feed) {
        requireSame(snapshot.call(connection -> LoggedTable.of(connection, subscription.entity())), feed);
    }

    static void requireSame(LoggedTable table, Feed feed) {
        if (!table.equals(LoggedTable.Spec.of(feed).table())) {
            throw Reloads.because(table.shown() + " was altered, and has other columns.");
        }
    }
}
