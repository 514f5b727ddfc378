package dev.tidemark.capture.log.postgres.server;

import dev.tidemark.capture.postgres.Autovacuum;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.jdbc.JdbcSource;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All DDL of log capture. Tidemark and a DBA run the same statements, and running them again disturbs no subscriber.
 *
 * <p>PostgreSQL refuses to update a published table that has no replica identity. Only FULL outlasts every change of
 * keys and indexes, but it logs whole old rows. So a primary key serves where it has all that is needed and the event
 * triggers watch over it. Partitions are published one by one, since a new one would else be published before it has an
 * identity.
 */
public record PublicationDdl(String name, Duration lockTimeout) {
    /** Whether the publication {@code p} sends all that is needed. Columns of later versions are read from JSON. */
    static final String SOUND = """
        (p.pubinsert AND p.pubupdate AND p.pubdelete AND p.pubtruncate AND NOT p.pubviaroot
         AND coalesce(to_jsonb(p) ->> 'pubgencols', 's') = 's')""";

    /** The oid of the row that publishes all of the table {@code c} in {@code p}. */
    static final String PUBLISHED = """
        (SELECT r.oid FROM pg_publication_rel r WHERE (prrelid, prpubid) = (c.oid, p.oid)
         AND to_jsonb(r) ->> 'prattrs' IS NULL AND to_jsonb(r) ->> 'prqual' IS NULL)""";

    /** The columns of the table {@code c}'s replica identity, if that is an index. */
    static final String IDENTITY = """
        ARRAY(SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])
              WHERE indrelid = c.oid AND indisvalid AND indimmediate
                AND (c.relreplident = 'd' AND indisprimary OR c.relreplident = 'i' AND indisreplident) ORDER BY 1)""";

    private static final String PUBLISHES = """
        EXISTS (SELECT FROM pg_get_publication_tables(o.pubname::text) t
                WHERE t.relid = c.oid OR t.relid IN (SELECT relid FROM pg_partition_ancestors(c.oid)))""";

    /** Why updates of the table {@code c} would fail under REPLICA IDENTITY FULL; NULL if they would not. */
    static final String OBSTACLE = """
        coalesce(
            (SELECT min('it has the virtual column ' || attname) FROM pg_attribute
             WHERE attrelid = c.oid AND attgenerated = 'v' AND NOT attisdropped),
            (SELECT min('the publication ' || o.pubname || ' leaves out some of its columns') FROM pg_publication o
             WHERE o.pubname <> '{name}' AND (o.pubupdate OR o.pubdelete) AND CASE
                 WHEN EXISTS (SELECT FROM pg_publication_rel r WHERE prpubid = o.oid AND to_jsonb(r) ->> 'prattrs' IS NOT NULL
                              AND (prrelid = c.oid OR prrelid IN (SELECT relid FROM pg_partition_ancestors(c.oid)))) THEN true
                 WHEN to_jsonb(o) ->> 'pubgencols' = 'n'
                      AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 's' AND NOT attisdropped)
                 THEN %s END))""".formatted(PUBLISHES);

    /** Whether PostgreSQL refuses updates of the published table {@code c}. */
    private static final String UNWRITABLE = "CASE WHEN c.relreplident = 'f' THEN " + OBSTACLE
            + " IS NOT NULL ELSE cardinality(" + IDENTITY + ") = 0 END";

    private static final String OUR_TABLES = """
        FROM pg_publication p JOIN pg_publication_rel ours ON ours.prpubid = p.oid JOIN pg_class c ON c.oid = ours.prrelid
        WHERE p.pubname = '{name}' AND pg_has_role(p.pubowner, 'USAGE')""";

    private static final String COMMENT =
            "obj_description((SELECT oid FROM pg_publication WHERE pubname = '{name}'), 'pg_publication')";

    /** One lock orders all who change one publication. The server ends a session that stalls while it holds a table. */
    private static final String LOCK = """
        SET LOCAL lock_timeout = '3s';
        SET LOCAL idle_in_transaction_session_timeout = '5s';
        SET LOCAL search_path = pg_catalog, pg_temp;
        SELECT pg_advisory_xact_lock(hashtextextended('{name}', 0));
        """;

    private static final String CREATE = """
        DECLARE
            options CONSTANT text := $$publish = 'insert, update, delete, truncate', publish_via_partition_root = false$$
                || CASE WHEN current_setting('server_version_num')::int >= 180000 THEN ', publish_generated_columns = stored' ELSE '' END;
        BEGIN
            IF NOT EXISTS (SELECT FROM pg_publication WHERE pubname = '{name}') THEN
                EXECUTE 'CREATE PUBLICATION {name} WITH (' || options || ')';
                COMMENT ON PUBLICATION {name} IS 'Made by Tidemark. Replica identities to restore:';
            ELSIF NOT (SELECT {sound} FROM pg_publication p WHERE pubname = '{name}') THEN
                EXECUTE 'ALTER PUBLICATION {name} SET (' || options || ')';
            END IF;
        END
        """;

    /** Each table is locked once, as strongly as it will be needed: a waiter that holds a weaker lock causes deadlocks. */
    private static final String PUBLISH = """
        DECLARE
            it record;
        BEGIN
            SET LOCAL tidemark.publishing = 'on';
            FOR it IN SELECT * FROM (
                SELECT c.oid, c.oid::regclass AS member, c.relreplident, {published} IS NULL AS missing,
                    c.relreplident <> 'f' AND {obstacle} IS NULL
                    AND (c.relreplident = 'd' AND {identity}::text[] @> {needed}::text[] AND {guarded}) IS NOT TRUE AS widen
                FROM pg_class c, pg_publication p WHERE c.oid = ANY ({members}) AND relkind = 'r' AND pubname = '{name}') wanted
                WHERE missing OR widen ORDER BY oid
            LOOP
                {giveWay};
                SET LOCAL lock_timeout = '{lockTimeout}ms';
                -- The log would lack the later changes of a transaction that has written to the table already.
                EXECUTE format('LOCK TABLE ONLY %s IN %s MODE', it.member,
                    CASE WHEN it.widen THEN 'ACCESS EXCLUSIVE' ELSE 'SHARE ROW EXCLUSIVE' END);
                DECLARE
                    former CONSTANT text := concat(' ', it.oid, '=', it.relreplident,
                        (SELECT indexrelid FROM pg_index WHERE indrelid = it.oid AND indisreplident));
                BEGIN
                    IF it.widen THEN
                        EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY FULL', it.member);
                    END IF;
                    IF it.missing THEN
                        IF EXISTS (SELECT {ourTables} AND c.oid = it.oid) THEN
                            EXECUTE format('ALTER PUBLICATION {name} DROP TABLE ONLY %s', it.member);
                        END IF;
                        EXECUTE format('ALTER PUBLICATION {name} ADD TABLE ONLY %s', it.member);
                    END IF;
                    IF it.widen THEN
                        EXECUTE format('COMMENT ON PUBLICATION {name} IS %L', concat({comment}, former));
                    END IF;
                END;
                IF (SELECT {unwritable} FROM pg_class c WHERE c.oid = it.oid) THEN
                    RAISE EXCEPTION '% cannot have a replica identity, so publishing it would make its updates fail', it.member;
                END IF;
            END LOOP;
            SET LOCAL tidemark.publishing = 'off';
        END
        """;

    static final String UNPUBLISH = """
        DECLARE
            members CONSTANT text := (SELECT string_agg('ONLY ' || c.oid::regclass, ', ') {ourTables} AND {condition});
        BEGIN
            IF members IS NOT NULL THEN
                EXECUTE 'ALTER PUBLICATION {name} DROP TABLE ' || members;
            END IF;
        END""";

    /** The entries of the publication's comment whose tables it no longer has. */
    private static final String TO_RESTORE = """
        FROM pg_publication p, regexp_matches(obj_description(p.oid, 'pg_publication'), ' ([0-9]+)=([dni])([0-9]*)', 'g') entry
        WHERE p.pubname = '{name}' AND pg_has_role(p.pubowner, 'USAGE')
          AND NOT EXISTS (SELECT FROM pg_publication_rel WHERE (prrelid, prpubid) = (entry[1]::oid, p.oid))""";

    /**
     * Whoever else publishes a table may have come to count on FULL, so there it stays unless it is in their way. An index
     * that can no longer be the identity gives way to the default. Only a table that is in use is worth another attempt.
     */
    static final String RESTORE = """
        DECLARE
            former text[];
            member regclass;
            choice text;
        BEGIN
            FOR former IN SELECT entry {toRestore} AND {condition} LOOP
                EXECUTE format('COMMENT ON PUBLICATION {name} IS %L', regexp_replace({comment}, ' ' || former[1] || '=[dni][0-9]*', '', 'g'));
                SELECT c.oid INTO member FROM pg_class c
                WHERE c.oid = former[1]::oid AND relreplident = 'f' AND pg_has_role(relowner, 'USAGE')
                      AND pg_has_role((SELECT pubowner FROM pg_publication WHERE pubname = '{name}'), relowner, 'USAGE')
                  AND ({obstacle} IS NOT NULL OR NOT EXISTS (SELECT FROM pg_publication o WHERE {publishes}));
                CONTINUE WHEN member IS NULL;
                FOREACH choice IN ARRAY
                    ARRAY(SELECT format('USING INDEX %I', relname) FROM pg_class WHERE oid = nullif(former[3], '')::oid)
                    || CASE former[2] WHEN 'n' THEN 'NOTHING' ELSE 'DEFAULT' END
                LOOP
                    BEGIN
                        EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY %s', member, choice);
                        EXIT;
                    EXCEPTION
                        WHEN lock_not_available OR deadlock_detected OR object_in_use THEN RAISE;
                        WHEN OTHERS THEN RAISE WARNING '% cannot have REPLICA IDENTITY %: %', member, choice, SQLERRM;
                    END;
                END LOOP;
            END LOOP;
        END""";

    private static final String DROP_IF_EMPTY = """
        BEGIN
            IF EXISTS (SELECT FROM pg_publication p WHERE pubname = '{name}' AND (NOT pg_has_role(pubowner, 'USAGE')
                       OR EXISTS (SELECT FROM pg_publication_rel WHERE prpubid = p.oid))) THEN
                RAISE NOTICE 'The publication {name} stays: it has tables, or another owner';
                RETURN;
            END IF;
            DROP PUBLICATION IF EXISTS {name};
            IF EXISTS (SELECT FROM pg_namespace WHERE nspname = '{name}' AND pg_has_role(nspowner, 'USAGE')) THEN
                DROP SCHEMA {name} CASCADE;
            END IF;
        END
        """;

    /** One transaction under the publication's lock. */
    public <T> T locked(Connection connection, JdbcSource.Work<T> work) throws SQLException {
        return Statements.transaction(connection, transaction -> {
            Statements.execute(transaction, fill(LOCK));
            return work.run(transaction);
        });
    }

    public void run(Connection connection, String statements) throws SQLException {
        locked(connection, transaction -> {
            Statements.execute(transaction, statements);
            return true;
        });
    }

    /** The same as a part of a DBA's script. */
    public String transaction(String statements) {
        return "\nBEGIN ISOLATION LEVEL READ COMMITTED;\n" + fill(LOCK) + statements + "COMMIT;\n";
    }

    /**
     * Publishes a table with its partitions and children, and makes or repairs the publication.
     *
     * @param needed the columns whose old values the log must have; null for all
     */
    public String publish(String table, @Nullable List<String> needed, ConnectionSettings settings) {
        return new EventTriggers(this).create(!settings.withoutEventTriggers())
                + block("create", fill(CREATE))
                + block(
                        "publish",
                        fill(
                                PUBLISH,
                                Map.of(
                                        "members",
                                        TableOids.members(table),
                                        "needed",
                                        needed == null
                                                ? "NULL"
                                                : "ARRAY[" + Statements.join(needed, ", ", PostgresSql::text) + "]",
                                        "guarded",
                                        fill(EventTriggers.PRESENT),
                                        "giveWay",
                                        Autovacuum.giveWay("it.member"))));
    }

    /** Takes out the tables {@code c} for which the condition holds. It waits for no reader or writer. */
    public String unpublish(String condition) {
        return block("unpublish", fill(UNPUBLISH, Map.of("condition", condition)));
    }

    /** Gives the tables that were taken out the replica identity that they had. */
    public String restore() {
        return fill("SET LOCAL lock_timeout = '{lockTimeout}ms';\n")
                + block("restore", fill(RESTORE, Map.of("condition", "true")));
    }

    public String dropIfEmpty() {
        return block("drop", fill(DROP_IF_EMPTY));
    }

    /** Takes out any table whose updates have come to fail, as when its key was dropped or it got a virtual column. */
    public void keepWritable(Connection connection) throws SQLException {
        if (Statements.exists(connection, fill("SELECT {ourTables} AND {unwritable}"))) {
            run(connection, unpublish(fill(UNWRITABLE)));
        }
        if (Statements.exists(connection, fill("SELECT {toRestore}"))) {
            run(connection, restore());
        }
    }

    String fill(String template) {
        return fill(template, Map.of());
    }

    String fill(String template, Map<String, String> more) {
        Map<String, String> values = new HashMap<>(Map.of(
                "sound",
                SOUND,
                "published",
                PUBLISHED,
                "identity",
                IDENTITY,
                "publishes",
                PUBLISHES,
                "obstacle",
                OBSTACLE,
                "unwritable",
                UNWRITABLE,
                "ourTables",
                OUR_TABLES,
                "comment",
                COMMENT,
                "toRestore",
                TO_RESTORE));
        values.replaceAll((key, fragment) -> fragment.replace("{name}", name));
        values.put("name", name);
        values.put("lockTimeout", String.valueOf(lockTimeout.toMillis()));
        values.putAll(more);
        return Statements.fill(template, values);
    }

    static String block(String tag, String body) {
        return "DO " + Statements.dollarQuoted(tag, body) + ";\n";
    }
}
