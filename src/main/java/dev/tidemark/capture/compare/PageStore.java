package dev.tidemark.capture.compare;

import java.util.List;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The rows that hold the pages of one tree in the state database. */
record PageStore(JdbcClient state, LedgerCipher cipher, long subscription, Tree tree) {
    private static final String OURS = "subscription_id = :subscription AND tree = :tree";

    enum Tree {
        /** What the reader holds. */
        HELD,
        /** Keys of an earlier run: those that a REPEAT run reads again, or those that a delta need not delete again. */
        REPEATED,
        /** The keys that a large delta has sent, while its comparison runs. */
        SENT,
        /** The keys that a {@link Baseline} does not vouch for. */
        UNCHECKED
    }

    static String place(long subscription, String tree, long id) {
        return "ledger_page:" + subscription + ":" + tree + ":" + id;
    }

    List<Entry> read(long id) {
        return read(List.of(id)).get(0);
    }

    /** In the order of the ids. */
    List<List<Entry>> read(List<Long> ids) {
        List<LedgerCipher.Sealed> pages = sql("""
                        SELECT key_id, entries FROM ledger_page
                        WHERE %s AND id = ANY (:ids) ORDER BY array_position(:ids, id)""".formatted(OURS))
                .param("ids", ids.stream().mapToLong(id -> id).toArray())
                .query((row, n) -> LedgerCipher.Sealed.of(row))
                .list();
        if (pages.size() < ids.size()) {
            throw new LedgerCipher.Unreadable(null);
        }
        return IntStream.range(0, ids.size())
                .mapToObj(i -> cipher.entries(place(subscription, tree.name(), ids.get(i)), pages.get(i)))
                .toList();
    }

    void write(long id, List<Entry> entries) {
        LedgerCipher.Sealed sealed = cipher.seal(place(subscription, tree.name(), id), Entry.pack(entries));
        sql("""
                INSERT INTO ledger_page (subscription_id, tree, id, key_id, entries)
                VALUES (:subscription, :tree, :id, :key, :entries)
                ON CONFLICT (subscription_id, tree, id) DO UPDATE SET key_id = excluded.key_id, entries = excluded.entries""")
                .param("id", id)
                .param("key", sealed.keyId())
                .param("entries", sealed.bytes())
                .update();
    }

    long largestId() {
        return sql("SELECT coalesce(max(id), 0) FROM ledger_page WHERE " + OURS)
                .query(Long.class)
                .single();
    }

    void delete(long id) {
        sql("DELETE FROM ledger_page WHERE id = :id AND " + OURS)
                .param("id", id)
                .update();
    }

    void deleteAll() {
        sql("DELETE FROM ledger_page WHERE " + OURS).update();
    }

    private JdbcClient.StatementSpec sql(String statement) {
        return state.sql(statement).param("subscription", subscription).param("tree", tree.name());
    }
}
