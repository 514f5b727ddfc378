package dev.tidemark.capture.log.postgres.server;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TablePrivileges;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Source;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What log capture needs of a server and of our role. */
public final class LogRequirements {
    /** Each row is one reason to refuse. The parameters are the slot's name, the connection's, and whether it may be unbounded. */
    private static final String REFUSALS = """
        SELECT refusal FROM (SELECT ?::text, ?::text, ?::boolean) asked(slot, connection, unbounded), LATERAL (VALUES
            (current_setting('server_version_num')::int < 140000, 'is older than PostgreSQL 14. Upgrade it, or use TRIGGER.'),
            (pg_is_in_recovery(), 'is a standby. Connect to the primary, or use COMPARE.'),
            (getdatabaseencoding() = 'SQL_ASCII',
             'has the encoding SQL_ASCII, where one byte that is not UTF-8 would stop the log for good. Use TRIGGER.'),
            (current_setting('wal_level') <> 'logical',
             'has wal_level = ' || current_setting('wal_level')
             || '. Have its DBA run ALTER SYSTEM SET wal_level = logical and restart it, or use TRIGGER.'),
            (current_setting('max_wal_senders') = '0',
             'allows no replication connection. Have its DBA run ALTER SYSTEM SET max_wal_senders = 10 and restart it.'),
            ((SELECT count(*) FROM pg_replication_slots WHERE slot_name <> slot) >= current_setting('max_replication_slots')::int,
             'has no free replication slot. Have its DBA drop an unused one with pg_drop_replication_slot, or raise '
             || 'max_replication_slots and restart it.'),
            (NOT unbounded AND current_setting('max_slot_wal_keep_size') = '-1',
             'keeps any amount of WAL for a slot, so its disk would fill while Tidemark is down. Have its DBA run '
             || 'ALTER SYSTEM SET max_slot_wal_keep_size = ''50GB'' with a size that the disk can spare, and reload; '
             || 'or set tidemark.connections.' || connection || '.unbounded-slot=true.')) checks(fails, refusal)
        WHERE fails""";

    /** Amazon RDS gives the attribute through a role. */
    private static final String ON_SERVER = """
        SELECT 'REPLICATION', name, rolreplication OR rolsuper OR coalesce(pg_has_role(rds, 'MEMBER'), false),
            CASE WHEN rds IS NULL THEN 'ALTER ROLE ' || name || ' REPLICATION' ELSE 'GRANT rds_replication TO ' || name END
        FROM pg_roles, quote_ident(current_user) name, to_regrole('rds_replication') rds WHERE rolname = current_user
        UNION ALL
        SELECT 'CREATE', quote_ident(current_database()), has_database_privilege(current_database(), 'CREATE'),
            format('GRANT CREATE ON DATABASE %I TO %I', current_database(), current_user)
        WHERE ? AND NOT EXISTS (SELECT FROM pg_publication WHERE pubname = ?)
        UNION ALL
        SELECT 'OWNERSHIP', pubname, pg_has_role(pubowner, 'USAGE'), format('ALTER PUBLICATION %I OWNER TO %I', pubname, current_user)
        FROM pg_publication WHERE ? AND pubname = ?
        UNION ALL
        SELECT 'EXECUTE', oid::regprocedure::text, false, format('GRANT EXECUTE ON FUNCTION %s TO %I', oid::regprocedure, current_user)
        FROM pg_proc WHERE proname IN ('pg_control_system', 'pg_logical_emit_message') AND NOT has_function_privilege(oid, 'EXECUTE')""";

    /** Finds a row if the setting lists our name or a star. Either may be quoted, and the server ignores letter case. */
    private static final String SYNCHRONOUS = """
        SELECT FROM regexp_matches(current_setting('synchronous_standby_names'), '"((?:[^"]|"")*)"|([^[:space:],()"]+)', 'g') listed
        WHERE lower(coalesce(replace(listed[1], '""', '"'), listed[2]) COLLATE "C")
              IN ('*', lower(current_setting('application_name') COLLATE "C"))""";

    private LogRequirements() {}

    public static void requireServer(Connection connection, Source source, String slot) throws SQLException {
        List<String> refusals = Statements.strings(
                connection, REFUSALS, slot, source.name(), source.settings().unboundedSlot());
        if (!refusals.isEmpty()) {
            throw refusal(source, refusals.get(0));
        }
        requireAsynchronous(connection, source);
    }

    /**
     * The flush position that advances a slot is also what makes its reader a candidate for a synchronous standby, so
     * a reader cannot opt out. Commits would count as replicated though no standby has them.
     */
    public static void requireAsynchronous(Connection connection, Source source) throws SQLException {
        if (Statements.exists(connection, SYNCHRONOUS)) {
            throw refusal(
                    source,
                    "would take the log's reader for a synchronous standby, since synchronous_standby_names has * or Tidemark's"
                            + " application name. Have its DBA list only the real standbys there, by name, and reload; or use TRIGGER.");
        }
    }

    private static Problem refusal(Source source, String why) {
        return ProblemCode.INVALID_DEFINITION.because(
                "LOG cannot be used: the server of '" + source.name() + "' " + why);
    }

    public static List<Privilege> privileges(Connection connection, CapturedEntity entity, PublicationDdl publication)
            throws SQLException {
        String name = publication.name();
        boolean installs = entity.source().settings().install() == ConnectionSettings.Install.AUTO;
        Set<Privilege> all = new LinkedHashSet<>(TablePrivileges.of(connection, WatchedTables.of(entity), installs));
        all.addAll(PostgresSql.list(
                connection,
                ON_SERVER,
                (row, number) -> new Privilege(row.getString(1), row.getString(2), row.getBoolean(3), row.getString(4)),
                installs,
                name,
                installs,
                name));
        if (installs && !entity.source().settings().withoutEventTriggers()) {
            new EventTriggers(publication).privilege(connection).ifPresent(all::add);
        }
        return List.copyOf(all);
    }

    /** What to tell of the privileges that are not held; empty if all are. */
    public static Optional<String> lacking(Connection connection, CapturedEntity entity, PublicationDdl publication)
            throws SQLException {
        List<Privilege> missing = privileges(connection, entity, publication).stream()
                .filter(privilege -> !privilege.held())
                .toList();
        String waiver =
                missing.stream().anyMatch(privilege -> privilege.privilege().equals(EventTriggers.PRIVILEGE))
                        ? " The event triggers keep the tables writable after any DDL. If nobody can make them, set tidemark.connections."
                                + entity.source().name() + ".without-event-triggers=true."
                        : "";
        return missing.isEmpty() ? Optional.empty() : Optional.of(TablePrivileges.explain(missing, entity) + waiver);
    }
}
