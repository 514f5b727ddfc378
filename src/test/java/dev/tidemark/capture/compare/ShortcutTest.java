package dev.tidemark.capture.compare;

import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Replica;

/** The base of tests on a table that is large enough for a comparison to leave rows unread. */
abstract class ShortcutTest extends LedgerTest {
    protected static final int ROWS = Baselines.FEWEST_ROWS + 1000;

    /** Ends with all rows older than any open transaction, also one in another database. */
    protected final void prepare(String statements) {
        sql(statements.replace("$rows", Integer.toString(ROWS)));
        String last = db.string("SELECT pg_current_xact_id()::text");
        await().pollInSameThread()
                .until(() -> db.number("SELECT (pg_snapshot_xmin(pg_current_snapshot()) > ?::xid8)::int", last) == 1);
    }

    /** @param fields those of the entity on $t_big, beside its connection and table */
    protected final void defineBig(String connectionName, String fields, int status) {
        api.put("/entities/" + table, """
                {"connection":"%s","table":"%s_big",%s}""", connectionName, table, fields).expect(status);
    }

    protected final Replica reader(String settings, String... key) {
        Replica replica = new Replica(api, table, "reader", key);
        api.put(replica.path(), settings).expect(201);
        return replica;
    }

    protected final long rowsRead(Replica replica) {
        return Long.parseLong(api.get(replica.path()).text("/lastComparison/rowsRead"));
    }
}
