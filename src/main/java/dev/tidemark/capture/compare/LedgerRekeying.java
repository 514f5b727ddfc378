package dev.tidemark.capture.compare;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Brings pages and notes under the active key, so that none stays plain and an old key can be removed. */
@Service
public class LedgerRekeying {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerRekeying.class);

    /** @param group a page's tree, or a note's run */
    private record Stale(long subscription, String group, long id) {}

    private final JdbcClient state;
    private final LedgerCipher cipher;

    LedgerRekeying(JdbcClient state, LedgerCipher cipher) {
        this.state = state;
        this.cipher = cipher;
    }

    public void rekeyAll() {
        rekey("ledger_page", "tree", stale -> PageStore.place(stale.subscription(), stale.group(), stale.id()));
        rekey("ledger_note", "run::text", stale -> LedgerNotes.place(stale.subscription(), stale.group()));
    }

    private void rekey(String table, String group, Function<Stale, String> place) {
        List<Stale> all = state.sql("SELECT subscription_id, %s, id FROM %s WHERE key_id IS DISTINCT FROM ?::text"
                        .formatted(group, table))
                .param(1, cipher.activeKey())
                .query((row, n) -> new Stale(row.getLong(1), row.getString(2), row.getLong(3)))
                .list();
        String one = "subscription_id = :subscription AND %s = :group AND id = :id".formatted(group);
        int unreadable = 0;
        for (Stale stale : all) {
            try {
                rekey(table, one, stale, place.apply(stale));
            } catch (LedgerCipher.Unreadable e) {
                unreadable++;
            }
        }
        if (unreadable > 0) {
            LOG.warn("{} rows of {} do not open with tidemark.spill.keys, and keep their key", unreadable, table);
        }
    }

    /** A run may write the row meanwhile. Its bytes then differ, and are left alone. */
    private void rekey(String table, String one, Stale stale, String place) {
        Map<String, Object> key =
                Map.of("subscription", stale.subscription(), "group", stale.group(), "id", stale.id());
        state.sql("SELECT key_id, entries FROM " + table + " WHERE " + one)
                .params(key)
                .query((row, n) -> LedgerCipher.Sealed.of(row))
                .optional()
                .ifPresent(old -> {
                    LedgerCipher.Sealed fresh = cipher.seal(place, cipher.open(place, old));
                    state.sql("UPDATE " + table + " SET key_id = :key, entries = :fresh WHERE entries = :old AND "
                                    + one)
                            .params(key)
                            .param("key", fresh.keyId())
                            .param("fresh", fresh.bytes())
                            .param("old", old.bytes())
                            .update();
                });
    }
}
