package dev.tidemark.store.journal;

import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Compression;
import dev.tidemark.store.spill.Keyring;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The journal's entries, in chunks that are compressed, checksummed and encrypted like the spill. */
@Repository
public class Chunks {
    /** About what a row and its index entries take besides their content. */
    private static final int ROW_OVERHEAD = 150;

    /** The first line is for the index, and the second spares most chunks the look at each transaction. */
    private static final String BETWEEN = """
        feed_id = :feed AND last_transaction >= :firstUnseen
        AND (last_transaction >= :fromEnd OR transactions && :fromOpen)
        AND EXISTS (SELECT FROM unnest(transactions) n
                    WHERE (n >= :fromEnd OR n = ANY (:fromOpen)) AND n < :toEnd AND n <> ALL (:toOpen))""";

    private static final String SUMMARY = """
        SELECT coalesce(min(id), 0), coalesce(max(id), 0), coalesce(sum(entries), 0), coalesce(sum(stored_bytes), 0), min(gap),
                coalesce(min(transactions[1]) FILTER (WHERE gap IS NOT NULL), 0)
            FROM (SELECT id, entries, stored_bytes, gap, transactions FROM journal_chunk WHERE %s OFFSET 0) found""".formatted(BETWEEN);

    /** Each fetch is its own statement of about half a megabyte, so that a slow run holds no transaction. */
    private static final String FETCH = """
        SELECT id, after, key_id, bytes, checksum, data
        FROM (SELECT *, sum(stored_bytes) OVER (ORDER BY id) - stored_bytes AS ahead
              FROM (SELECT * FROM journal_chunk WHERE feed_id = ? AND id BETWEEN ? AND ? ORDER BY id LIMIT 500) next) sized
        WHERE ahead < 500000 ORDER BY id""";

    private static final String INSERT = """
        INSERT INTO journal_chunk
            (feed_id, after, transactions, last_transaction, entries, gap, key_id, bytes, stored_bytes, checksum, data)
        SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM journal_feed WHERE id = ?""";

    /**
     * The chunks of a feed that hold a transaction between two horizons.
     *
     * @param entries those of the whole chunks, so perhaps too many
     * @param gap why one of the transactions could not be recorded
     * @param firstGap the first such transaction in the log
     */
    public record Span(
            long first,
            long last,
            long entries,
            long storedBytes,
            @Nullable String gap,
            long firstGap) {
        public boolean isEmpty() {
            return first == 0;
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record StoredChunk(
            long id, long after, @Nullable String keyId, int bytes, int checksum, byte[] data) {}

    private final JdbcTemplate jdbc;
    private final JdbcClient state;
    private final Keyring keyring;

    Chunks(JdbcTemplate jdbc, JdbcClient state, Keyring keyring) {
        this.jdbc = jdbc;
        this.state = state;
        this.keyring = keyring;
    }

    public Span between(long feed, Horizon from, Horizon to) {
        return state.sql(SUMMARY)
                .param("feed", feed)
                .param("firstUnseen", from.firstUnseen())
                .param("fromEnd", from.end())
                .param("fromOpen", from.openNumbers())
                .param("toEnd", to.end())
                .param("toOpen", to.openNumbers())
                .query((row, index) -> new Span(
                        row.getLong(1),
                        row.getLong(2),
                        row.getLong(3),
                        row.getLong(4),
                        row.getString(5),
                        row.getLong(6)))
                .single();
    }

    /** Of subscriptions by id, those whose feeds are whole and have no transaction that their horizon does not see. */
    public Set<Long> withoutChanges(Map<Long, Horizon> horizons) {
        return state.sql("""
    SELECT h.subscription_id
    FROM jsonb_each(?::jsonb) asked(subscription, horizon)
    JOIN journal_hold h ON h.subscription_id = subscription::bigint AND lost IS NULL,
    LATERAL (SELECT (horizon ->> 'end')::bigint, ARRAY(SELECT jsonb_array_elements_text(horizon -> 'open')::bigint)) seen(below, open)
    WHERE NOT EXISTS (
        SELECT FROM unnest(feeds) feed, LATERAL (
            SELECT FROM journal_chunk
            WHERE feed_id = feed AND last_transaction >= least(below, (SELECT min(n) FROM unnest(open) n))
              AND (last_transaction >= below OR transactions && open) LIMIT 1) unseen)""").param(Json.write(horizons)).query(Long.class).set();
    }

    /** Gives the entries in commit order, or reports a gap. Whether they were all still held, the caller asks afterwards. */
    public void read(Feed feed, Horizon from, Horizon to, Consumer<JournalEntry> reader) {
        Span span = between(feed.id(), from, to);
        if (span.gap() != null) {
            throw ProblemCode.NEEDS_REINIT.because(span.gap());
        }
        for (long next = span.first(); !span.isEmpty() && next <= span.last(); ) {
            List<StoredChunk> fetched = fetch(feed, next, span.last());
            for (StoredChunk chunk : fetched) {
                ChunkBuffer.read(
                        open(feed, chunk),
                        commit -> to.sees(commit.numberIn(feed)) && !from.sees(commit.numberIn(feed)),
                        reader);
            }
            next = (fetched.isEmpty()
                            ? span.last()
                            : fetched.get(fetched.size() - 1).id())
                    + 1;
        }
    }

    /** Returns the bytes that count against the quota. A chunk of a feed that has gone is left out. */
    long insert(ChunkBuffer chunk, long after) {
        String keyId = keyring.activeKey();
        byte[] place = place(chunk.feed(), after, chunk.size());
        byte[] data = keyId == null ? chunk.compressed() : keyring.seal(keyId, place, chunk.compressed());
        long[] transactions = chunk.transactions();
        int stored = data.length + transactions.length * Long.BYTES + ROW_OVERHEAD;
        jdbc.update(
                INSERT,
                after,
                transactions,
                Arrays.stream(transactions).max().orElseThrow(),
                chunk.entries(),
                chunk.gap(),
                keyId,
                chunk.size(),
                stored,
                checksum(place, data),
                data,
                chunk.feed().id());
        return stored;
    }

    long storedBytes(String journal) {
        return state.sql(
                        "SELECT coalesce(sum(stored_bytes), 0) FROM journal_chunk JOIN journal_feed f ON f.id = feed_id WHERE journal = ?")
                .param(journal)
                .query(Long.class)
                .single();
    }

    /** Deletes the chunks of which the horizon sees every transaction. */
    void prune(long feed, Horizon seen) {
        jdbc.update(
                "DELETE FROM journal_chunk WHERE feed_id = ? AND last_transaction < ? AND NOT transactions && ?",
                feed,
                seen.end(),
                seen.openNumbers());
    }

    private List<StoredChunk> fetch(Feed feed, long first, long last) {
        return jdbc.query(
                FETCH,
                statement -> {
                    // Binary from the first use on: as text, a chunk would take three times its size.
                    statement.unwrap(PGStatement.class).setPrepareThreshold(-1);
                    statement.setLong(1, feed.id());
                    statement.setLong(2, first);
                    statement.setLong(3, last);
                },
                (row, index) -> new StoredChunk(
                        row.getLong(1),
                        row.getLong(2),
                        row.getString(3),
                        row.getInt(4),
                        row.getInt(5),
                        row.getBytes(6)));
    }

    private byte[] open(Feed feed, StoredChunk chunk) {
        byte[] place = place(feed, chunk.after(), chunk.bytes());
        if (chunk.checksum() != checksum(place, chunk.data())) {
            throw ProblemCode.NEEDS_REINIT.because("A part of the journal is damaged.");
        }
        String keyId = chunk.keyId();
        if (keyId != null && !keyring.has(keyId)) {
            throw ProblemCode.SPILL_UNREADABLE.because("The journal is encrypted with the key '" + keyId
                    + "'. Put it back under tidemark.spill.keys, or reinit the subscription.");
        }
        return Compression.decompress(
                keyId == null ? chunk.data() : keyring.open(keyId, place, chunk.data()), chunk.bytes());
    }

    private static byte[] place(Feed feed, long after, int bytes) {
        return ("journal:" + feed.id() + ":" + after + ":" + bytes).getBytes(StandardCharsets.UTF_8);
    }

    private static int checksum(byte[] place, byte[] data) {
        CRC32C crc = new CRC32C();
        crc.update(place);
        crc.update(data);
        return (int) crc.getValue();
    }
}
