package dev.tidemark.capture.compare;

import dev.tidemark.problem.ProblemCode;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * A sorted map from key to entry in the state database. A table row for each key would cost an index probe and about
 * 100 bytes a key; pages of entries cost 20 bytes and are read faster than any source delivers rows.
 */
final class Pages {
    /** No key begins with this byte. */
    private static final byte[] END = {(byte) 0xff};

    private static final int PAGE_ENTRIES = 512;

    /** The keys from {@code lower} to just below {@code upper}. */
    @SuppressWarnings("ArrayRecordComponent")
    record Page(byte[] lower, byte[] upper, List<Entry> entries) {

        boolean covers(byte[] key) {
            return Entry.KEY_ORDER.compare(lower, key) <= 0 && Entry.KEY_ORDER.compare(key, upper) < 0;
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Extent(byte[] upper, int entryCount) {}

    private final JdbcClient state;
    private final long subscription;
    private final boolean scratch;

    Pages(JdbcClient state, long subscription, boolean scratch) {
        this.state = state;
        this.subscription = subscription;
        this.scratch = scratch;
    }

    void clear() {
        sql("DELETE FROM ledger_page WHERE subscription_id = :subscription AND scratch = :scratch")
                .update();
        store(END, List.of());
    }

    /** The page that covers the key, and those behind it. */
    List<Page> from(byte[] key, int limit) {
        List<Page> pages = sql("""
                SELECT coalesce((SELECT upper_key FROM ledger_page
                                 WHERE subscription_id = :subscription AND scratch = :scratch
                                   AND upper_key < page.upper_key
                                 ORDER BY upper_key DESC LIMIT 1), ''),
                       upper_key, entries
                FROM ledger_page page
                WHERE subscription_id = :subscription AND scratch = :scratch AND upper_key > :key
                ORDER BY upper_key LIMIT :limit""")
                .param("key", key)
                .param("limit", limit)
                .query((row, n) -> new Page(row.getBytes(1), row.getBytes(2), Entry.unpack(row.getBytes(3))))
                .list();
        if (pages.isEmpty()) {
            throw ProblemCode.INTERRUPTED.because("The subscription was dropped while its ledger was being read.");
        }
        return pages;
    }

    /** The pages behind the one that ends at {@code upper}, without their entries. */
    List<Extent> extentsBehind(byte[] upper, int limit) {
        return sql("""
                SELECT upper_key, entry_count FROM ledger_page
                WHERE subscription_id = :subscription AND scratch = :scratch AND upper_key > :upper
                ORDER BY upper_key LIMIT :limit""")
                .param("upper", upper)
                .param("limit", limit)
                .query((row, n) -> new Extent(row.getBytes(1), row.getInt(2)))
                .list();
    }

    /** Works changes in, in the caller's transaction. Applying them twice does no harm. */
    void apply(List<Entry> changes) {
        Deque<Entry> waiting =
                new ArrayDeque<>(changes.stream().sorted(Entry.BY_KEY).toList());
        while (!waiting.isEmpty()) {
            Page page = from(waiting.getFirst().key(), 1).get(0);
            Map<byte[], Entry> merged = new TreeMap<>(Entry.KEY_ORDER);
            page.entries().forEach(entry -> merged.put(entry.key(), entry));
            while (!waiting.isEmpty() && page.covers(waiting.getFirst().key())) {
                Entry change = waiting.removeFirst();
                switch (change.mark()) {
                    case PRESENT, DOUBTFUL -> merged.put(change.key(), change);
                    case ABSENT -> merged.remove(change.key());
                    case WITHHELD ->
                        merged.putIfAbsent(change.key(), new Entry(change.key(), Entry.Mark.PRESENT, change.value()));
                }
            }
            replace(page, List.copyOf(merged.values()));
        }
    }

    /** Splits evenly, so that scattered inserts leave no tiny pages. An empty page leaves its keys to the next. */
    private void replace(Page page, List<Entry> entries) {
        if (entries.isEmpty() && !Arrays.equals(page.upper(), END)) {
            sql("DELETE FROM ledger_page WHERE subscription_id = :subscription AND scratch = :scratch AND upper_key = :upper")
                    .param("upper", page.upper())
                    .update();
            return;
        }
        int from = 0;
        for (int pieces = (entries.size() + PAGE_ENTRIES - 1) / PAGE_ENTRIES; pieces > 1; pieces--) {
            int to = from + (entries.size() - from) / pieces;
            store(entries.get(to).key(), entries.subList(from, to));
            from = to;
        }
        store(page.upper(), entries.subList(from, entries.size()));
    }

    private void store(byte[] upper, List<Entry> entries) {
        sql("""
                INSERT INTO ledger_page (subscription_id, scratch, upper_key, entry_count, entries)
                VALUES (:subscription, :scratch, :upper, :count, :entries)
                ON CONFLICT (subscription_id, scratch, upper_key)
                DO UPDATE SET entry_count = excluded.entry_count, entries = excluded.entries""")
                .param("upper", upper)
                .param("count", entries.size())
                .param("entries", Entry.pack(entries))
                .update();
    }

    private JdbcClient.StatementSpec sql(String statement) {
        return state.sql(statement).param("subscription", subscription).param("scratch", scratch);
    }
}
