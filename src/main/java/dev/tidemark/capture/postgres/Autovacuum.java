package dev.tidemark.capture.postgres;

import java.util.Map;

/** An autovacuum gives way only to a longer wait than we may keep a table's writers queued for. */
public final class Autovacuum {
    private static final String GIVE_WAY = """
        BEGIN
            -- Waiting for this lock holds up no reader or writer, and makes an autovacuum give way.
            EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', {table});
            -- This gives it back. Holding it while we wait for a stronger one would deadlock with those we wait for.
            RAISE SQLSTATE 'TM000';
        EXCEPTION WHEN SQLSTATE 'TM000' THEN NULL;
        END""";

    private Autovacuum() {}

    /**
     * A PL/pgSQL block that waits until no vacuum has the table, and leaves it unlocked.
     *
     * @param table SQL for its regclass or its quoted name
     */
    public static String giveWay(String table) {
        return Statements.fill(GIVE_WAY, Map.of("table", table));
    }
}
