package dev.tidemark.capture.trigger.postgres.schema;

import dev.tidemark.capture.postgres.Autovacuum;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.source.jdbc.JdbcSource;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;

/**
 * All DDL. Tidemark and a DBA run the same statements, each table's in one transaction. They leave alone what is
 * sound, so running them again disturbs no subscriber.
 */
public final class CaptureDdl {

    /**
     * One lock orders all who install, remove, register or move a pruned mark. No application waits for it, so it may
     * be waited for with patience. The key spells "tidemark". A client that stalls or vanishes before its commit would
     * keep a table's writers waiting for as long as its connection lasts, so the server ends that session.
     */
    public static final String LOCK = """
            SET LOCAL lock_timeout = '3s';
            SET LOCAL idle_in_transaction_session_timeout = '5s';
            SELECT pg_catalog.pg_advisory_xact_lock(8388346167743836779);
            """;

    private static final String REGISTRY = """
            BEGIN
            IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'tidemark_capture') THEN
              CREATE SCHEMA tidemark_capture;
              COMMENT ON SCHEMA tidemark_capture IS 'Made by Tidemark, and dropped with its last change log';
            END IF;
            IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'tidemark_capture' AND tablename = 'change_log') THEN
              CREATE TABLE tidemark_capture.change_log (
                name text PRIMARY KEY, format integer NOT NULL, source_table text NOT NULL, source_columns text[] NOT NULL,
                manual boolean NOT NULL, definition text NOT NULL, truncate_limit bigint NOT NULL,
                origin text, pruned pg_snapshot);
            END IF;
            IF to_regclass('tidemark_capture.hold') IS NULL THEN
              CREATE TABLE tidemark_capture.hold (
                log text, installation text, entity text, subscriber text, subscription text NOT NULL,
                created_at timestamptz NOT NULL DEFAULT now(), load uuid NOT NULL, receipt bigint NOT NULL,
                seen pg_snapshot NOT NULL, keep_from pg_snapshot NOT NULL, log_limit bigint NOT NULL, lost text,
                PRIMARY KEY (log, installation, entity, subscriber));
            END IF;
            IF to_regclass('tidemark_capture.gap') IS NULL THEN
              CREATE TABLE tidemark_capture.gap (
                log text, xid xid8, reason text, since pg_snapshot, PRIMARY KEY (log, xid, reason));
            END IF;
            IF to_regclass('tidemark_capture.uptime') IS NULL THEN
              CREATE UNLOGGED TABLE tidemark_capture.uptime (token uuid PRIMARY KEY);
            END IF;
            END
            """;

    private static final String LOG = """
            BEGIN
            IF to_regclass('{log}') IS NULL OR NOT EXISTS (
                SELECT FROM tidemark_capture.change_log WHERE name = '{name}' AND definition = {definition})
            THEN
            DROP FUNCTION IF EXISTS {rowFunction}, {truncateFunction} CASCADE;
            DROP TABLE IF EXISTS {log};

            CREATE TABLE {log} (xid xid8 NOT NULL, changed_at timestamptz NOT NULL, {columns})
            WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000);
            CREATE INDEX ON {log} (xid);
            -- Without this, a publication FOR ALL TABLES forbids pruning.
            ALTER TABLE {log} REPLICA IDENTITY FULL;

            {functions}
            -- Whoever adds a partition needs this. Without USAGE on the schema, nobody can put them to another use.
            GRANT EXECUTE ON FUNCTION {rowFunction}, {truncateFunction} TO PUBLIC;

            DELETE FROM tidemark_capture.change_log WHERE name = '{name}';
            INSERT INTO tidemark_capture.change_log
            VALUES ('{name}', {format}, {tableText}, ARRAY[{columnNames}], {manual}, {definition}, {truncateLimit});
            END IF;
            END
            """;

    /**
     * The WHEN conditions are always true and cost nothing. They make the triggers depend on the tables that they write,
     * so those cannot be dropped from under an application.
     */
    private static final String TRIGGERS = """
            DECLARE
              members CONSTANT oid[] := {members};
              it record;
            BEGIN
              -- Ours, but altered, or left on a table that was renamed or detached.
              FOR it IN SELECT tgname, tgrelid::regclass AS owner FROM pg_trigger t JOIN pg_class c ON c.oid = tgrelid
                        WHERE (tgrelid = ANY (members) AND tgname IN ('{rowTrigger}', '{truncateTrigger}') OR t.oid = ANY ({callers}))
                          AND tgparentid = 0
                          AND (tgrelid <> ALL (members) OR tgtype = 29 AND relispartition AND tgrelid <> members[1]
                               OR NOT ({wellFormed}))
              LOOP
                EXECUTE format('DROP TRIGGER %I ON %s', it.tgname, it.owner);
              END LOOP;

              -- Parents first: a partition inherits the row trigger.
              FOR it IN SELECT unnest(members)::regclass AS member LOOP
                IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = it.member AND tgname = '{rowTrigger}') THEN
                  EXECUTE format($$CREATE TRIGGER {rowTrigger} AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW
                    WHEN ('{log}'::regclass <> 'tidemark_capture.gap'::regclass)
                    EXECUTE FUNCTION {rowFunction}$$, it.member);
                END IF;
                IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = it.member AND tgname = '{truncateTrigger}') THEN
                  EXECUTE format($$CREATE TRIGGER {truncateTrigger} BEFORE TRUNCATE ON %s
                    WHEN ('{log}'::regclass <> 'tidemark_capture.gap'::regclass)
                    EXECUTE FUNCTION {truncateFunction}$$, it.member);
                END IF;
              END LOOP;

              -- ALWAYS: also for logical replication, and under session_replication_role = replica.
              FOR it IN SELECT tgname, tgrelid::regclass AS member FROM pg_trigger
                        WHERE tgrelid = ANY (members) AND tgname IN ('{rowTrigger}', '{truncateTrigger}') AND tgenabled <> 'A'
              LOOP
                EXECUTE format('ALTER TABLE ONLY %s ENABLE ALWAYS TRIGGER %I', it.member, it.tgname);
              END LOOP;
            END
            """;

    private static final String INSTALL = """
            SET LOCAL search_path = pg_catalog, pg_temp;
            DO {registry};

            DO {giveWay};
            SET LOCAL lock_timeout = '{lockTimeout}ms';

            DO {createLog};

            DO {triggers};
            """;

    private static final String GRANTS = """
            GRANT USAGE ON SCHEMA tidemark_capture TO {role};
            GRANT SELECT, INSERT, UPDATE, DELETE
            ON tidemark_capture.change_log, tidemark_capture.hold, tidemark_capture.gap, tidemark_capture.uptime TO {role};
            GRANT SELECT, INSERT, DELETE ON {log} TO {role};
            """;

    /** The triggers go with their functions, whatever their tables are called by now. */
    private static final String REMOVE = """
            DECLARE
              busy regclass;
            BEGIN
              IF to_regclass('tidemark_capture.hold') IS NOT NULL THEN
                IF EXISTS (SELECT FROM tidemark_capture.hold WHERE log = '{name}') THEN
                  RAISE NOTICE '{log} stays, for the subscriptions in tidemark_capture.hold';
                  RETURN;
                END IF;
              END IF;
              FOR busy IN SELECT oid FROM pg_class WHERE pg_has_role(relowner, 'USAGE') AND oid IN (
                  to_regclass('{log}'),
                  (SELECT min(tgrelid) FROM pg_trigger WHERE oid = ANY ({callers}) AND tgtype = 29 AND tgparentid = 0))
              LOOP
                {giveWay};
              END LOOP;
              SET LOCAL lock_timeout = '{lockTimeout}ms';
              DROP FUNCTION IF EXISTS {rowFunction}, {truncateFunction} CASCADE;
              DROP TABLE IF EXISTS {log};
              IF to_regclass('tidemark_capture.change_log') IS NOT NULL THEN
                DELETE FROM tidemark_capture.change_log WHERE name = '{name}';
                DELETE FROM tidemark_capture.gap WHERE log = '{name}';
              END IF;
            END
            """;

    private static final String REMOVE_REGISTRY = """
            BEGIN
              IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'tidemark_capture' AND tablename = 'change_log'
                                                     AND pg_has_role(tableowner, 'USAGE')) THEN
                RETURN;
              END IF;
              IF EXISTS (SELECT FROM tidemark_capture.change_log) THEN
                RETURN;
              END IF;
              DROP TABLE IF EXISTS tidemark_capture.change_log, tidemark_capture.hold, tidemark_capture.gap, tidemark_capture.uptime;
              IF obj_description('tidemark_capture'::regnamespace, 'pg_namespace') LIKE 'Made by Tidemark%' THEN
                BEGIN
                  DROP SCHEMA tidemark_capture;
                EXCEPTION WHEN dependent_objects_still_exist OR insufficient_privilege THEN
                  RAISE NOTICE 'The schema tidemark_capture stays: it holds other objects, or has another owner';
                END;
              END IF;
            END
            """;

    private CaptureDdl() {}

    /** One transaction under {@link #LOCK}. */
    public static <T> T locked(Connection connection, JdbcSource.Work<T> work) throws SQLException {
        return Statements.transaction(connection, transaction -> {
            Statements.execute(transaction, LOCK);
            return work.run(transaction);
        });
    }

    /** @param manual whether a DBA runs it; such a log is also left to the DBA to remove */
    public static String install(PostgresChangeLog log, boolean manual, long truncateLimit, Duration lockTimeout) {
        String createLog = log.fill(
                LOG,
                Map.of(
                        "columns", log.each(", ", (column, n) -> "k" + n + " " + column.loggedType()),
                        "columnNames", log.each(", ", (column, n) -> PostgresSql.text(column.name())),
                        "functions", TriggerFunctions.create(log),
                        "format", String.valueOf(PostgresChangeLog.FORMAT),
                        "manual", String.valueOf(manual),
                        "truncateLimit", String.valueOf(truncateLimit)));
        return log.fill(
                INSTALL,
                Map.of(
                        "registry",
                        Statements.dollarQuoted("registry", REGISTRY),
                        "giveWay",
                        Statements.dollarQuoted("vacuum", Autovacuum.giveWay(PostgresSql.text(log.table()))),
                        "createLog",
                        Statements.dollarQuoted("log", createLog),
                        "triggers",
                        Statements.dollarQuoted("triggers", log.fill(TRIGGERS)),
                        "lockTimeout",
                        String.valueOf(lockTimeout.toMillis())));
    }

    public static String grants(PostgresLogName log, String role) {
        return log.fill(GRANTS, Map.of("role", role));
    }

    /** Does nothing while a subscription holds the log. */
    public static String remove(PostgresLogName log, Duration lockTimeout) {
        String block = log.fill(
                REMOVE,
                Map.of("giveWay", Autovacuum.giveWay("busy"), "lockTimeout", String.valueOf(lockTimeout.toMillis())));
        return "DO " + Statements.dollarQuoted("remove", block) + ";\n";
    }

    /** Does nothing while a log is left. */
    public static String removeRegistry() {
        return "DO " + Statements.dollarQuoted("remove", REMOVE_REGISTRY) + ";\n";
    }
}
