package dev.tidemark.capture.log.postgres.server;

import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.source.Privilege;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/**
 * What must happen within an application's own DDL: a table that has lost its replica identity gets another or leaves
 * the publication, and a new partition leaves a trace in the log. Only a superuser can make event triggers.
 */
public record EventTriggers(PublicationDdl publication) {
    static final String PRIVILEGE = "EVENT TRIGGER";

    static final String PRESENT = """
        (SELECT count(*) = 3 FROM pg_event_trigger WHERE evtname IN ('{name}', '{name}_drops', '{name}_parts') AND evtenabled = 'A')""";

    private static final String SUPERUSER = "current_setting('is_superuser')::boolean";

    /** From then on ordinary DDL, a new generated column, can make a table with REPLICA IDENTITY FULL unwritable. */
    private static final String NEEDED = "current_setting('server_version_num')::int >= 180000";

    private static final String CREATE = """
        BEGIN
            IF {wanted} AND NOT {present} THEN
                DROP SCHEMA IF EXISTS {name} CASCADE;
                CREATE SCHEMA {name};
                CREATE FUNCTION {name}.keep_writable() RETURNS event_trigger
                LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS {guard};
                CREATE EVENT TRIGGER {name} ON ddl_command_end
                WHEN TAG IN ('ALTER TABLE', 'CREATE PUBLICATION', 'ALTER PUBLICATION')
                EXECUTE FUNCTION {name}.keep_writable();
                CREATE EVENT TRIGGER {name}_drops ON sql_drop EXECUTE FUNCTION {name}.keep_writable();
                CREATE FUNCTION {name}.note_parts() RETURNS event_trigger
                LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS {parts};
                CREATE EVENT TRIGGER {name}_parts ON ddl_command_end WHEN TAG IN ('CREATE TABLE', 'ALTER TABLE', 'CREATE SCHEMA')
                EXECUTE FUNCTION {name}.note_parts();
                -- Restores and migrations often run with session_replication_role = replica.
                ALTER EVENT TRIGGER {name} ENABLE ALWAYS;
                ALTER EVENT TRIGGER {name}_drops ENABLE ALWAYS;
                ALTER EVENT TRIGGER {name}_parts ENABLE ALWAYS;
            END IF;
        END
        """;

    /** It restores only the tables that it takes out, since the DDL that fires it must not wait for any other. */
    private static final String GUARD = """
        DECLARE
            widening text;
            formers text;
            taken oid[];
        BEGIN
            -- Publishing checks its own table. A look at all others for each would take time by the square of their number.
            IF current_setting('tidemark.publishing', true) = 'on' THEN
                RETURN;
            ELSIF tg_event = 'sql_drop' THEN
                IF NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE object_type = 'index' AND NOT is_temporary) THEN
                    RETURN;
                END IF;
            END IF;
            BEGIN
                SELECT string_agg(format('ALTER TABLE ONLY %s REPLICA IDENTITY FULL', c.oid::regclass), '; '),
                    string_agg(concat(' ', c.oid, '=d'), '') INTO widening, formers
                {ourTables} AND c.relreplident = 'd' AND cardinality({identity}) = 0 AND {obstacle} IS NULL;
                IF widening IS NOT NULL THEN
                    -- These statements would fire the trigger again.
                    PERFORM set_config('tidemark.publishing', 'on', true);
                    EXECUTE widening;
                    -- Another table's migration may hold the comment until it commits, and this table is locked meanwhile.
                    DECLARE
                        patience CONSTANT text := current_setting('lock_timeout');
                    BEGIN
                        PERFORM set_config('lock_timeout', '200ms', true);
                        EXECUTE format('COMMENT ON PUBLICATION {name} IS %L', concat({comment}, formers));
                        PERFORM set_config('lock_timeout', patience, true);
                    EXCEPTION WHEN lock_not_available THEN
                        RAISE WARNING 'A table will keep REPLICA IDENTITY FULL after it leaves the publication {name}';
                    END;
                    PERFORM set_config('tidemark.publishing', 'off', true);
                END IF;
            EXCEPTION WHEN OTHERS THEN
                RAISE WARNING 'A table without a primary key leaves the publication {name}: %', SQLERRM;
            END;
            BEGIN
                taken := (SELECT array_agg(c.oid) {ourTables} AND {unwritable});
                IF taken IS NULL THEN
                    RETURN;
                END IF;
                {unpublish};
            EXCEPTION WHEN OTHERS THEN
                RAISE WARNING 'The publication {name} may keep a table from being updated: %', SQLERRM;
            END;
            BEGIN
                {restore};
            EXCEPTION WHEN OTHERS THEN
                RAISE WARNING 'A table that left the publication {name} keeps its replica identity for now: %', SQLERRM;
            END;
        END
        """;

    /** A message names a parent and its new child. Publishing the child here would make others' DDL wait for this one. */
    private static final String PARTS = """
        BEGIN
            PERFORM pg_logical_emit_message(true, '{name}', oidsend(inhparent) || oidsend(inhrelid))
            FROM pg_event_trigger_ddl_commands() JOIN pg_inherits tie ON objid IN (inhrelid, inhparent)
            WHERE classid = 'pg_class'::regclass AND age(tie.xmin) <= 0
              AND (SELECT relpersistence FROM pg_class WHERE oid = inhrelid) <> 't'
              AND EXISTS (SELECT FROM pg_publication WHERE pubname = '{name}');
        EXCEPTION WHEN OTHERS THEN
            RAISE WARNING 'The publication {name} may miss a new partition: %', SQLERRM;
        END
        """;

    /** @param required whether the statement fails for a role that cannot make them where they are needed */
    public String create(boolean required) {
        String guard = publication.fill(
                GUARD,
                Map.of(
                        "unpublish",
                        publication.fill(PublicationDdl.UNPUBLISH, Map.of("condition", "c.oid = ANY (taken)")),
                        "restore",
                        publication.fill(PublicationDdl.RESTORE, Map.of("condition", "entry[1]::oid = ANY (taken)"))));
        return PublicationDdl.block(
                "triggers",
                publication.fill(
                        CREATE,
                        Map.of(
                                "wanted", required ? "(" + NEEDED + " OR " + SUPERUSER + ")" : SUPERUSER,
                                "present", publication.fill(PRESENT),
                                "guard", Statements.dollarQuoted("guard", guard),
                                "parts", Statements.dollarQuoted("parts", publication.fill(PARTS)))));
    }

    /** Whether they are there, or our role can make them. */
    public boolean areAvailable(Connection connection) throws SQLException {
        return Statements.exists(connection, "SELECT WHERE " + SUPERUSER + " OR " + publication.fill(PRESENT));
    }

    /** Empty where the server does not need them. */
    Optional<Privilege> privilege(Connection connection) throws SQLException {
        return Statements.exists(connection, "SELECT WHERE " + NEEDED)
                ? Optional.of(new Privilege(PRIVILEGE, publication.name(), areAvailable(connection), create(true)))
                : Optional.empty();
    }
}
