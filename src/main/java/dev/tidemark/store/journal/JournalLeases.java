package dev.tidemark.store.journal;

import dev.tidemark.problem.Problem;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.support.TransactionTemplate;

/** Gives each journal one reader among all instances. It uses the database's clock, which they share. */
@Repository
public class JournalLeases {
    private static final String OURS = "installation = (SELECT name FROM installation)";

    private final JdbcClient state;
    private final JournalWriter.Store store;

    JournalLeases(
            JdbcClient state,
            TransactionTemplate transaction,
            Chunks chunks,
            JournalHolds holds,
            JournalSignals signals,
            ApplicationEventPublisher events,
            JournalSettings settings) {
        this.state = state;
        store = new JournalWriter.Store(state, transaction, chunks, holds, signals, events, settings);
    }

    /** Takes the journals of these connections that have no reader. Those that came with a copied state database are deleted. */
    public List<JournalLease> claim(List<String> connections) {
        state.sql("DELETE FROM journal WHERE NOT " + OURS).update();
        return state.sql("""
            UPDATE journal SET holder = gen_random_uuid(), lease_until = now() + ? * interval '1 millisecond'
            WHERE name IN (SELECT name FROM journal WHERE lease_until < now() AND lower(connection) = ANY (?) AND %s
                           FOR NO KEY UPDATE SKIP LOCKED)
            RETURNING name, connection, holder""".formatted(OURS))
                .param(store.settings().takeoverAfter().toMillis())
                .param(connections.stream()
                        .map(name -> name.toLowerCase(Locale.ROOT))
                        .toArray(String[]::new))
                .query((row, index) ->
                        new JournalLease(row.getString(1), row.getString(2), row.getObject(3, UUID.class)))
                .list();
    }

    /** Returns whether the lease still holds. */
    public boolean renew(JournalLease lease) {
        return state.sql(
                                "UPDATE journal SET lease_until = clock_timestamp() + ? * interval '1 millisecond' WHERE name = ? AND holder = ?")
                        .params(store.settings().takeoverAfter().toMillis(), lease.journal(), lease.holder())
                        .update()
                == 1;
    }

    /** Lets another instance take the journal at once. */
    public void giveUp(JournalLease lease) {
        state.sql("UPDATE journal SET holder = NULL, lease_until = '-infinity' WHERE name = ? AND holder = ?")
                .params(lease.journal(), lease.holder())
                .update();
    }

    /** Tells the runs that wait why the reader makes no progress. */
    public void report(JournalLease lease, Problem problem) {
        state.sql("UPDATE journal SET error_code = ?, error = ? WHERE name = ? AND holder = ?")
                .params(problem.code().name(), problem.detail(), lease.journal(), lease.holder())
                .update();
    }

    /** A writer that goes on behind the last whole transaction. */
    public JournalWriter open(JournalLease lease) {
        return new JournalWriter(lease, store);
    }
}
