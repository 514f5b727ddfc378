package dev.tidemark.store.journal;

import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** Who needs what of a journal, and so what it records and keeps. Whoever changes its feeds locks the journal first. */
@Repository
public class JournalHolds {
    private static final String ADD_FEED = """
        INSERT INTO journal_feed AS f (journal, digest, spec, ordered, parts)
        VALUES (:journal, encode(sha256(convert_to(:spec, 'UTF8')), 'hex'), :spec, :ordered, :parts)
        ON CONFLICT (journal, digest) DO UPDATE
        SET parts = ARRAY(SELECT DISTINCT unnest(f.parts || excluded.parts)),
            stage = CASE WHEN f.parts @> excluded.parts THEN f.stage ELSE 'NEW' END
        RETURNING\s""" + Feed.COLUMNS;

    private static final String OLDEST_OF_LARGEST_FEED = """
            SELECT feed_id, transactions FROM journal_chunk
            WHERE feed_id = (SELECT feed_id FROM journal_chunk JOIN journal_feed f ON f.id = feed_id WHERE journal = ?
                             GROUP BY feed_id ORDER BY sum(stored_bytes) DESC LIMIT 1)
            ORDER BY id LIMIT 1""";

    private final JdbcClient state;
    private final Chunks chunks;
    private final JournalSettings settings;

    JournalHolds(JdbcClient state, Chunks chunks, JournalSettings settings) {
        this.state = state;
        this.chunks = chunks;
        this.settings = settings;
    }

    /** Begins a subscription's hold anew, and the journal with its first. All that comes from now on is kept for it. */
    @Transactional
    public void hold(JournalName journal, long subscription, UUID load, List<Feed> wanted) {
        state.sql("""
            INSERT INTO journal (name, installation, connection) VALUES (?, ?, ?)
            ON CONFLICT (name) DO UPDATE SET connection = excluded.connection""")
                .params(journal.value(), journal.installation(), journal.connection())
                .update();
        long[] feeds = wanted.stream()
                .mapToLong(feed -> add(journal.value(), feed).id())
                .toArray();
        state.sql("DELETE FROM journal_hold WHERE subscription_id = ?")
                .param(subscription)
                .update();
        state.sql("INSERT INTO journal_hold VALUES (?, ?, ?, ?, ?, ?)")
                .params(
                        subscription,
                        journal.value(),
                        feeds,
                        load,
                        Json.write(Horizon.START),
                        Json.write(Horizon.START))
                .update();
        dropUnheldFeeds(journal.value());
    }

    /** Adds parts to a feed that is held. */
    @Transactional
    public void widen(String journal, Feed feed, Collection<Long> parts) {
        lock(journal);
        add(journal, Feed.wanted(feed.spec(), feed.ordered(), parts));
        dropUnheldFeeds(journal);
    }

    /** For a feed that was seen as {@link Feed.Stage#RECORDED}. */
    public void settle(Feed feed) {
        state.sql(
                        "UPDATE journal_feed SET stage = 'SETTLED' WHERE id = ? AND stage = 'RECORDED' AND cardinality(parts) = ?")
                .params(feed.id(), feed.parts().size())
                .update();
    }

    public Optional<JournalHold> find(long subscription) {
        return state.sql(JournalHold.SELECT + "WHERE subscription_id = ?")
                .param(subscription)
                .query(JournalHold::of)
                .optional();
    }

    /** The hold of this initial load, or a gap. */
    public JournalHold require(long subscription, UUID load) {
        JournalHold hold = find(subscription)
                .filter(found -> found.load().equals(load))
                .orElseThrow(() -> ProblemCode.NEEDS_REINIT.because(
                        "The journal no longer keeps changes for this subscription's position."));
        if (hold.lost() != null) {
            throw ProblemCode.NEEDS_REINIT.because(hold.lost());
        }
        return hold;
    }

    /** The holds of a journal that are not lost. */
    public List<JournalHold> live(String journal) {
        return state.sql(JournalHold.SELECT + "WHERE journal = ? AND lost IS NULL")
                .param(journal)
                .query(JournalHold::of)
                .list();
    }

    /** In the order in which they were asked for. Reports a gap if the hold has been lost since it was read. */
    public List<Feed> feedsOf(JournalHold hold) {
        List<Feed> feeds = state.sql("SELECT " + Feed.COLUMNS
                        + " FROM unnest(?) WITH ORDINALITY held(id, n) JOIN journal_feed USING (id) ORDER BY n")
                .param(numbers(hold.feeds()))
                .query(Feed::of)
                .list();
        require(hold.subscription(), hold.load());
        return feeds;
    }

    public List<Feed> feedsOf(String journal) {
        return state.sql("SELECT " + Feed.COLUMNS + " FROM journal_feed WHERE journal = ?")
                .param(journal)
                .query(Feed::of)
                .list();
    }

    /** For the transaction that completes a run. */
    public void reached(long subscription, UUID load, Horizon horizon) {
        state.sql("UPDATE journal_hold SET reached_json = ? WHERE subscription_id = ? AND load = ?")
                .params(Json.write(horizon), subscription, load)
                .update();
    }

    /** Gives up what the horizon sees, and deletes it unless others need it. A large delete takes long, so the reader is not locked out. */
    public void keepFrom(JournalHold hold, Horizon horizon) {
        if (horizon.covers(hold.keepFrom())) {
            moveUp(hold, horizon);
        }
        prune(hold.feeds());
    }

    /** Ends a hold's claim, so that the subscription finds a gap. What only it needed is deleted at once. */
    @Transactional
    public void lose(long subscription, String reason) {
        find(subscription).ifPresent(hold -> {
            lock(hold.journal());
            state.sql("UPDATE journal_hold SET lost = ? WHERE subscription_id = ? AND lost IS NULL")
                    .params(reason, subscription)
                    .update();
            dropUnheldFeeds(hold.journal());
        });
    }

    /** Removes a hold, and with the last one the journal. */
    @Transactional
    public void release(String journal, long subscription) {
        lock(journal);
        state.sql("DELETE FROM journal_hold WHERE subscription_id = ?")
                .param(subscription)
                .update();
        removeIfUnheld(journal);
    }

    /** A subscription that is dropped without its source takes its hold with it, and leaves the rest. */
    @Transactional
    public void removeIfUnheld(String journal) {
        lock(journal);
        state.sql(
                        "DELETE FROM journal j WHERE name = ? AND NOT EXISTS (SELECT FROM journal_hold WHERE journal = j.name)")
                .param(journal)
                .update();
        dropUnheldFeeds(journal);
    }

    /** For a locked journal. */
    void adopt(String journal, long parent, long part) {
        feedsOf(journal).stream()
                .filter(feed -> feed.ordered()
                        && feed.parts().contains(parent)
                        && !feed.parts().contains(part))
                .forEach(feed -> widen(journal, feed, List.of(part)));
    }

    /** For a locked journal. */
    void loseAll(String journal, String reason) {
        state.sql("UPDATE journal_hold SET lost = ? WHERE journal = ? AND lost IS NULL")
                .params(reason, journal)
                .update();
        dropUnheldFeeds(journal);
    }

    /**
     * Brings a locked journal below its quota, and returns its size. Those who keep the largest feed's oldest chunk only for a REPEAT
     * give that up, and those who have not read it lose their hold.
     */
    long enforceQuota(String journal) {
        long used = chunks.storedBytes(journal);
        while (used > settings.quota().toBytes()) {
            Map.Entry<Long, List<Long>> oldest = state.sql(OLDEST_OF_LARGEST_FEED)
                    .param(journal)
                    .query((row, index) -> Map.entry(
                            row.getLong(1), List.of((Long[]) row.getArray(2).getArray())))
                    .optional()
                    .orElse(null);
            if (oldest == null) {
                return 0;
            }
            for (JournalHold hold : holding(List.of(oldest.getKey()))) {
                if (!oldest.getValue().stream().allMatch(hold.reached()::sees)) {
                    lose(
                            hold.subscription(),
                            "The changes that were left unread filled the journal, whose limit is tidemark.log.quota.");
                } else {
                    moveUp(hold, hold.reached());
                }
            }
            dropUnheldFeeds(journal);
            prune(List.of(oldest.getKey()));
            used = chunks.storedBytes(journal);
        }
        return used;
    }

    private Feed add(String journal, Feed wanted) {
        return state.sql(ADD_FEED)
                .param("journal", journal)
                .param("spec", wanted.spec())
                .param("ordered", wanted.ordered())
                .param("parts", numbers(wanted.parts()))
                .query(Feed::of)
                .single();
    }

    /** Does nothing if the hold has changed since it was read. */
    private void moveUp(JournalHold hold, Horizon horizon) {
        if (!horizon.equals(hold.keepFrom())) {
            state.sql(
                            "UPDATE journal_hold SET keep_from_json = ? WHERE (subscription_id, load, keep_from_json) = (?, ?, ?)")
                    .params(Json.write(horizon), hold.subscription(), hold.load(), Json.write(hold.keepFrom()))
                    .update();
        }
    }

    private void prune(List<Long> feeds) {
        List<JournalHold> holds = holding(feeds);
        for (long feed : feeds) {
            holds.stream()
                    .filter(hold -> hold.feeds().contains(feed))
                    .map(JournalHold::keepFrom)
                    .reduce(Horizon::shared)
                    .ifPresent(seen -> chunks.prune(feed, seen));
        }
    }

    private List<JournalHold> holding(List<Long> feeds) {
        return state.sql(JournalHold.SELECT + "WHERE feeds && ? AND lost IS NULL")
                .param(numbers(feeds))
                .query(JournalHold::of)
                .list();
    }

    /** Every change of the holds ends here, so this also tells the reader. */
    private void dropUnheldFeeds(String journal) {
        state.sql("""
            DELETE FROM journal_feed WHERE journal = :journal
            AND id NOT IN (SELECT unnest(feeds) FROM journal_hold WHERE journal = :journal AND lost IS NULL)""").param("journal", journal).update();
        state.sql("UPDATE journal SET revision = revision + 1 WHERE name = ?")
                .param(journal)
                .update();
    }

    private void lock(String journal) {
        state.sql("SELECT name FROM journal WHERE name = ? FOR NO KEY UPDATE")
                .param(journal)
                .query(String.class)
                .optional();
    }

    private static long[] numbers(List<Long> values) {
        return values.stream().mapToLong(Long::longValue).toArray();
    }
}
