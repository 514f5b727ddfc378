package dev.tidemark.capture.pointer.mysql;

import dev.tidemark.capture.pointer.guard.OpenTransaction;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.source.mysql.MysqlSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lists who may be writing on one server. A row gets its time and its number while its statement runs, so writers are
 * the running statements, and the transactions that have written.
 */
final class MysqlWriters {
    private static final String STATEMENTS = """
            SELECT ID, USER, (COMMAND IN ('Query', 'Execute', 'Bulk_execute') OR INFO IS NOT NULL)
                             AND ID <> CONNECTION_ID() AND COALESCE(INFO, '') NOT LIKE '%s%%'
            FROM information_schema.PROCESSLIST""".formatted(MysqlSql.OUR_MARK);

    /**
     * Until it first writes or locks for writing, a transaction shows a stand-in for its id: 0, or a number from 2^48.
     * Waiting for that would end at the very moment when it writes.
     */
    private static final String TRANSACTIONS = """
            SELECT trx_id, trx_mysql_thread_id, trx_id > 0 AND trx_id < 1 << 48, LEFT(trx_query, 64)
            FROM information_schema.INNODB_TRX""";

    /** InnoDB answers from a cache, which it fills again only when nobody has read it for this long. */
    private static final long CACHE_MILLIS = 100;

    private static final int ATTEMPTS = 20;

    private List<OpenTransaction> last = List.of();
    private long lastBegan = System.nanoTime();
    private long lastEnded = lastBegan - TimeUnit.MILLISECONDS.toNanos(CACHE_MILLIS);

    private record Client(long id, String user, boolean running) {}

    private record Transaction(
            String id, long client, boolean wrote, @Nullable String query) {}

    /** Runs that ask at the same time share one listing, or each would keep the cache stale for the others. */
    List<OpenTransaction> list(MysqlSource source) {
        long asked = System.nanoTime();
        synchronized (this) {
            for (int attempt = 0; lastBegan - asked <= 0; attempt++) {
                if (attempt == ATTEMPTS) {
                    throw ProblemCode.SOURCE_UNAVAILABLE.because("The guard cannot see the open transactions of '"
                            + source.name() + "': some client reads INNODB_TRX more than ten times a second, which"
                            + " keeps it stale. Slow that client down, or set delta.guard to false.");
                }
                awaitIdleCache(attempt);
                long began = System.nanoTime();
                try {
                    source.call(MysqlWriters::listIfFresh).ifPresent(fresh -> {
                        last = fresh;
                        lastBegan = began;
                    });
                } finally {
                    lastEnded = System.nanoTime();
                }
            }
            return last;
        }
    }

    /** After a stale answer the wait is random, to get out of step with other readers. */
    private void awaitIdleCache(int attempt) {
        long idle = CACHE_MILLIS
                + 2
                + (attempt == 0 ? 0 : ThreadLocalRandom.current().nextLong(3 * CACHE_MILLIS));
        try {
            TimeUnit.NANOSECONDS.sleep(lastEnded + TimeUnit.MILLISECONDS.toNanos(idle) - System.nanoTime());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ProblemCode.INTERRUPTED.because("The run was stopped while it waited for the source. Ask again.");
        }
    }

    /** The cache is fresh if it shows our own transaction running this very query. */
    private static Optional<List<OpenTransaction>> listIfFresh(Connection connection) throws SQLException {
        String proof = "/* " + UUID.randomUUID() + " */";
        List<Client> clients = MysqlSql.list(
                connection,
                STATEMENTS,
                (row, number) -> new Client(row.getLong(1), row.getString(2), row.getBoolean(3)));
        List<Transaction> transactions;
        MysqlSql.execute(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT");
        try {
            transactions = MysqlSql.list(
                    connection,
                    proof + TRANSACTIONS,
                    (row, number) ->
                            new Transaction(row.getString(1), row.getLong(2), row.getBoolean(3), row.getString(4)));
        } finally {
            MysqlSql.execute(connection, "ROLLBACK");
        }
        boolean fresh = transactions.stream()
                .anyMatch(one -> one.query() != null && one.query().contains(proof));
        return fresh ? Optional.of(writers(clients, transactions)) : Optional.empty();
    }

    /**
     * A statement has no id that lasts through its triggers, so its connection stands for it, until that is idle or has
     * written. The guard's second listing then finds the transaction.
     */
    private static List<OpenTransaction> writers(List<Client> clients, List<Transaction> transactions) {
        Map<Long, String> names = new HashMap<>(Map.of(0L, "a prepared XA transaction"));
        clients.forEach(
                client -> names.put(client.id(), "connection " + client.id() + " (user " + client.user() + ")"));
        List<OpenTransaction> open = new ArrayList<>();
        Set<Long> writing = new HashSet<>();
        for (Transaction transaction : transactions) {
            if (transaction.wrote()) {
                writing.add(transaction.client());
                open.add(new OpenTransaction(
                        transaction.id(),
                        names.getOrDefault(transaction.client(), "connection " + transaction.client())));
            }
        }
        for (Client client : clients) {
            if (client.running() && !writing.contains(client.id())) {
                open.add(new OpenTransaction("running/" + client.id(), "a statement of " + names.get(client.id())));
            }
        }
        return open;
    }
}
