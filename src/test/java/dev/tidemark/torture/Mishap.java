package dev.tidemark.torture;

import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Response;

/** What people and disks do behind the service's back. Each leaves some copy wrong for good, unless Tidemark acts. */
enum Mishap {
    DROP_TRIGGERS,
    DISABLE_TRIGGERS_FOR_A_MOMENT,
    DELETE_UNDER_A_POINTER,
    BACK_DATE_UNDER_A_POINTER,
    RESET_THE_COUNTER,
    ADD_A_COLUMN,
    RENAME_A_COLUMN,
    RETYPE_A_COLUMN,
    DAMAGE_A_PACKAGE,
    RESTORE_THE_WAREHOUSE,
    RESTORE_THE_STATE;

    private static final String FIRST_ROWS = " WHERE id IN (SELECT id FROM %s ORDER BY id LIMIT 3)";
    private static final String CHANGE_STOCK = Writer.journalled(
                    "stock", "D", "DELETE FROM stock" + FIRST_ROWS.formatted("stock"))
            + ";" + Writer.journalled("stock", "U", "UPDATE stock SET token = DEFAULT" + FIRST_ROWS.formatted("stock"));
    private static final String BACK_DATE = Writer.journalled(
            "prices",
            "U",
            "UPDATE prices SET token = DEFAULT, changed = '2001-01-01'" + FIRST_ROWS.formatted("prices"));

    /** @param settle waits until every copy equals its source */
    void strike(Workload workload, Runnable settle) {
        switch (this) {
            case DROP_TRIGGERS ->
                workload.write(String.join(
                        ";",
                        dropTriggers("stock"),
                        dropTriggers("checking"),
                        CHANGE_STOCK,
                        Books.TRANSFER.formatted(0)));
            // The triggers end up as they were, so only the catalogue's row versions give this away.
            case DISABLE_TRIGGERS_FOR_A_MOMENT -> workload.write("""
                    DO $$DECLARE restore text; BEGIN
                        SELECT string_agg(format('ALTER TABLE prices ENABLE %%s TRIGGER %%I',
                            CASE tgenabled WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, tgname), ';')
                        INTO restore FROM pg_trigger WHERE tgrelid = 'prices'::regclass;
                        ALTER TABLE prices DISABLE TRIGGER USER;
                        %s;
                        EXECUTE restore;
                    END$$""".formatted(BACK_DATE));
            case DELETE_UNDER_A_POINTER ->
                workload.write(Writer.journalled("prices", "D", "DELETE FROM prices" + FIRST_ROWS.formatted("prices")));
            case BACK_DATE_UNDER_A_POINTER -> workload.write(BACK_DATE);
            case RESET_THE_COUNTER -> workload.write("""
                    LOCK events;
                    INSERT INTO journal SELECT 'events', 'D', id, token FROM events;
                    TRUNCATE events RESTART IDENTITY;""" + Writer.EVENTS);
            case ADD_A_COLUMN -> alterEach(workload, "ADD colour int DEFAULT 5");
            case RENAME_A_COLUMN -> alterEach(workload, "RENAME size TO width");
            case RETYPE_A_COLUMN -> alterEach(workload, "ALTER weight TYPE text USING weight || ' kg'");
            case DAMAGE_A_PACKAGE -> workload.withoutReaders(() -> damageAPackage(workload));
            case RESTORE_THE_WAREHOUSE -> goBack(workload, workload.cluster.source, Cluster.WAREHOUSE, settle);
            case RESTORE_THE_STATE -> goBack(workload, workload.cluster.state, CrashablePostgres.DATABASE, settle);
        }
    }

    private static String dropTriggers(String table) {
        return """
                DO $$DECLARE name text; BEGIN
                    FOR name IN SELECT tgname FROM pg_trigger WHERE tgrelid = '%1$s'::regclass LOOP
                        EXECUTE format('DROP TRIGGER %%I ON %1$s', name);
                    END LOOP;
                END$$""".formatted(table);
    }

    private static void alterEach(Workload workload, String change) {
        Writer.TABLES.forEach(table -> workload.write("ALTER TABLE " + table + " " + change));
    }

    /** The run is made while nobody reads, so that no reader has its rows before the damage. */
    private static void damageAPackage(Workload workload) {
        Feed feed = workload.feeds.stream()
                .filter(each -> each.delta().contains("COMPARE"))
                .findFirst()
                .orElseThrow();
        Cluster cluster = workload.cluster;
        await().atMost(Cluster.PATIENCE).until(() -> {
            workload.write(CHANGE_STOCK);
            Response run = cluster.services.get(0).api().post(feed.subscription() + "/runs");
            return run.status() == 201
                    && cluster.state
                                    .jdbc()
                                    .sql("""
                            UPDATE spill_frame SET checksum = checksum # 1 WHERE package = 1 AND run_id = (
                                SELECT id FROM run WHERE entity = ? AND subscriber = 'tortured' AND number = ?)""")
                                    .params(
                                            feed.entity(),
                                            run.json().get("number").asLong())
                                    .update()
                            > 0;
        });
    }

    /** Backs a database up, lets every copy take more changes, and puts the backup in its place. */
    private static void goBack(Workload workload, CrashablePostgres server, String database, Runnable settle) {
        server.backUp(database);
        workload.write(String.join(";", CHANGE_STOCK, BACK_DATE, Books.TRANSFER.formatted(0)));
        settle.run();
        workload.resume();
        server.restore(database);
    }
}
