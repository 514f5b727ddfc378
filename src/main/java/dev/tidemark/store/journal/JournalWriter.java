package dev.tidemark.store.journal;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Takes a log's transactions in commit order, from one thread, and stores them in batches. Its position moves only with
 * whole transactions, and only as far as is stored: that much may be confirmed to the source.
 */
public final class JournalWriter implements AutoCloseable {
    private static final int BATCH_BYTES = 256 * 1024;

    /** A transaction that outgrows this is stored in pieces. */
    private static final int MOST_BYTES_HELD = 4 * BATCH_BYTES;

    /** Changes that come close together share a commit. */
    private static final long LINGER = Duration.ofMillis(20).toNanos();

    private static final long LONGEST_LINGER = Duration.ofMillis(100).toNanos();
    private static final long POLL = Duration.ofMillis(200).toNanos();

    /** Progress through others' changes is stored seldom. On the source's own server, storing it is such a change. */
    private static final long QUIET_PROGRESS = Duration.ofSeconds(1).toNanos();

    private static final String FENCE = """
        SELECT set_config('idle_in_transaction_session_timeout', ?, true)
        FROM journal WHERE name = ? AND holder = ? FOR NO KEY UPDATE""";

    record Store(
            JdbcClient state,
            TransactionTemplate transaction,
            Chunks chunks,
            JournalHolds holds,
            JournalSignals signals,
            ApplicationEventPublisher events,
            JournalSettings settings) {}

    private final JournalLease lease;
    private final Store store;
    private final JournalSignals.Requests requests;
    private final Map<Long, ChunkBuffer> entries = new HashMap<>();
    private final Map<Long, ChunkBuffer> gaps = new HashMap<>();
    private final Set<Long> changedFeeds = new HashSet<>();
    private List<Feed> feeds = List.of();
    private List<JournalHold> holds = List.of();
    private long revision = -1;
    private @Nullable String origin;
    private Supplier<@Nullable String> presentOrigin = () -> origin;
    private long position;
    private long reached;
    private JournalEntry.@Nullable Commit open;
    private int heldBytes;
    private long storedBytes;
    private long storedAt = System.nanoTime();
    private long polledAt;
    private long lastCommitMicros;

    JournalWriter(JournalLease lease, Store store) {
        this.lease = lease;
        this.store = store;
        fenced(() -> {
            store.state()
                    .sql("SELECT origin, position FROM journal WHERE name = ?")
                    .param(name())
                    .query(row -> {
                        origin = row.getString(1);
                        position = row.getLong(2);
                    });
            store.state()
                    .sql(
                            "DELETE FROM journal_chunk WHERE after >= ? AND feed_id IN (SELECT id FROM journal_feed WHERE journal = ?)")
                    .params(position, name())
                    .update();
        });
        reached = position;
        storedBytes = store.chunks().storedBytes(name());
        requests = store.signals().attach(name());
        requests.lookAgain.set(true);
    }

    public String name() {
        return lease.journal();
    }

    /** Which log the position belongs to; null before {@link #startAt}. */
    public @Nullable String origin() {
        return origin;
    }

    public long position() {
        return position;
    }

    /** Whether a run waits for more than the reader has got. */
    public boolean isAwaited() {
        return requests.wanted.get() > reached;
    }

    /** What to record. It changes only in a {@link #tick} that returns true. */
    public List<Feed> feeds() {
        return feeds;
    }

    /** Gives up the place in the log. Every subscription that has counted on it finds a gap with this reason. */
    public void startAfresh(String reason) {
        fenced(() -> {
            if (origin != null) {
                store.holds().loseAll(name(), reason);
            }
            update("origin = NULL, position = 0, wanted = 0, error_code = NULL, error = NULL");
        });
        origin = null;
        store.signals().progressed();
    }

    public void startAt(String log, long start) {
        fenced(() -> update(
                "origin = ?, position = ?, wanted = 0, current_as_of = now(), error_code = NULL, error = NULL",
                log,
                start));
        origin = log;
        position = start;
        reached = start;
        requests.wanted.set(0);
    }

    /** For an origin that changes as the log is read. It is asked as of {@link #reached}, and stored with that position. */
    public void describeBy(Supplier<@Nullable String> description) {
        presentOrigin = description;
    }

    public void begin(JournalEntry.Commit commit) {
        open = commit;
    }

    public void add(Feed feed, JournalEntry.Kind kind, byte[] @Nullable [] values) {
        ChunkBuffer chunk = entries.computeIfAbsent(feed.id(), id -> new ChunkBuffer(feed, null));
        heldBytes -= chunk.size();
        chunk.enter(Objects.requireNonNull(open));
        chunk.add(kind, values);
        heldBytes += chunk.size();
        if (heldBytes >= MOST_BYTES_HELD) {
            flush(position);
        }
    }

    /** Records that the open transaction changed the feed in a way that cannot be recorded. */
    public void gap(Feed feed, String reason) {
        gaps.computeIfAbsent(feed.id(), id -> new ChunkBuffer(feed, reason)).enter(Objects.requireNonNull(open));
    }

    /** Adds a new part to the ordered feeds that have its parent, so that it is known even if it is gone again soon. */
    public void adopt(long parent, long part) {
        if (feeds.stream().anyMatch(feed -> feed.ordered() && !feed.parts().contains(part))) {
            fenced(() -> store.holds().adopt(name(), parent, part));
        }
    }

    /** Ends the open transaction, behind which the log goes on at {@code end}. */
    public void commit(long end) {
        lastCommitMicros = Objects.requireNonNull(open).micros();
        open = null;
        advance(end);
        if (heldBytes >= BATCH_BYTES || !changedFeeds.isEmpty()) {
            flush(reached);
        }
    }

    /** Takes the source's word that it has sent all that was committed before {@code end}. */
    public void advance(long end) {
        if (open == null) {
            reached = Math.max(reached, end);
        }
    }

    /**
     * Stores what is due. Call it before the first transaction, after each, and every few milliseconds while none comes.
     *
     * @param idle whether the source has nothing more to send at present
     * @return whether the feeds have changed
     */
    public boolean tick(boolean idle) {
        if (open != null) {
            return false;
        }
        long now = System.nanoTime();
        long wanted = requests.wanted.get();
        long patience = entries.isEmpty() && gaps.isEmpty() ? QUIET_PROGRESS : idle ? LINGER : LONGEST_LINGER;
        if (reached > position && (now - storedAt >= patience || (wanted > position && wanted <= reached))) {
            flush(reached);
        }
        if (!requests.lookAgain.getAndSet(false) && now - polledAt < POLL) {
            return false;
        }
        polledAt = now;
        return poll();
    }

    /**
     * Records the lag.
     *
     * @param end where the source's log ends now
     * @param caughtUpAgo how long ago the log ended at a place that the reader has passed; null if it has passed none lately
     */
    public void measured(long end, @Nullable Duration caughtUpAgo) {
        fenced(() -> {
            update(
                    "lag_bytes = ?, current_as_of = greatest(current_as_of, least(now(), to_timestamp(? / 1e6)))",
                    Math.max(0, end - reached),
                    lastCommitMicros);
            if (caughtUpAgo != null) {
                update(
                        "current_as_of = greatest(current_as_of, now() - ? * interval '1 millisecond'), error_code = NULL, error = NULL",
                        caughtUpAgo.toMillis());
            }
        });
    }

    /** How far the reader has got, stored or not. */
    public long reached() {
        return reached;
    }

    @Override
    public void close() {
        store.signals().detach(name(), requests);
    }

    private boolean poll() {
        Map.Entry<Long, Long> asked = store.state()
                .sql("SELECT revision, wanted FROM journal WHERE name = ? AND holder = ?")
                .params(name(), lease.holder())
                .query((row, index) -> Map.entry(row.getLong(1), row.getLong(2)))
                .optional()
                .orElseThrow(JournalLease.Revoked::new);
        requests.wanted.accumulateAndGet(asked.getValue(), Math::max);
        if (asked.getKey() == revision) {
            return false;
        }
        revision = asked.getKey();
        fenced(() -> {
            store.state()
                    .sql("UPDATE journal_feed SET stage = 'RECORDED' WHERE journal = ? AND stage = 'NEW'")
                    .param(name())
                    .update();
            feeds = store.holds().feedsOf(name());
            holds = store.holds().live(name());
        });
        store.signals().progressed();
        return true;
    }

    private void flush(long next) {
        List<ChunkBuffer> chunks =
                Stream.concat(entries.values().stream(), gaps.values().stream()).toList();
        fenced(() -> {
            for (ChunkBuffer chunk : chunks) {
                storedBytes += store.chunks().insert(chunk, position);
                changedFeeds.add(chunk.feed().id());
            }
            if (next > position) {
                origin = Objects.requireNonNull(presentOrigin.get());
                update("origin = ?, position = ?, error_code = NULL, error = NULL", origin, next);
            }
            if (storedBytes > store.settings().quota().toBytes()) {
                storedBytes = store.holds().enforceQuota(name());
            }
        });
        entries.clear();
        gaps.clear();
        heldBytes = 0;
        storedAt = System.nanoTime();
        if (next > position) {
            position = next;
            announce();
        }
    }

    private void announce() {
        store.signals().progressed();
        if (!changedFeeds.isEmpty()) {
            store.events()
                    .publishEvent(new JournalAppended(holds.stream()
                            .filter(hold -> !Collections.disjoint(changedFeeds, hold.feeds()))
                            .map(JournalHold::subscription)
                            .collect(Collectors.toSet())));
            changedFeeds.clear();
        }
    }

    private void update(String assignments, Object... values) {
        store.state()
                .sql("UPDATE journal SET " + assignments + " WHERE name = ?")
                .params(Stream.concat(Stream.of(values), Stream.of(name())).toList())
                .update();
    }

    /** The lock would keep a successor out, so the database ends the session of a reader that stalls under it. */
    private void fenced(Runnable work) {
        store.transaction().executeWithoutResult(status -> {
            if (store.state()
                    .sql(FENCE)
                    .params(store.settings().takeoverAfter().toMillis() + "ms", name(), lease.holder())
                    .query(String.class)
                    .optional()
                    .isEmpty()) {
                throw new JournalLease.Revoked();
            }
            work.run();
        });
    }
}
