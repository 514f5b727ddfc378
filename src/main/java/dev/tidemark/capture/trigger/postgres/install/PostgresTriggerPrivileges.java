package dev.tidemark.capture.trigger.postgres.install;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Source;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What our role needs for trigger capture, as the source is now. Every GRANT that is listed can be run at once. */
public final class PostgresTriggerPrivileges {

    private static final String READING = """
            SELECT p.* FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (VALUES
              ('USAGE', 'SCHEMA', quote_ident(nspname), has_schema_privilege(n.oid, 'USAGE')),
              ('SELECT', 'TABLE', format('%I.%I', nspname, relname), has_{scope}_privilege(c.oid, 'SELECT'))) p
            WHERE c.oid = {table}""";

    /**
     * Only an owner may drop a trigger, or make it fire always. Membership in a superuser would give far too much, and a
     * superuser loses nothing by giving a table away.
     */
    private static final String OWNING = """
            SELECT name, pg_has_role(relowner, 'USAGE'),
                   CASE WHEN rolsuper THEN format('ALTER TABLE %s OWNER TO %I', name, current_user)
                        ELSE format('GRANT %I TO %I', rolname, current_user) END
            FROM pg_class c JOIN pg_roles r ON r.oid = relowner, format('%s.%I', relnamespace::regnamespace, relname) name
            WHERE c.oid = ANY ({members}) AND (c.oid = {table} OR NOT pg_has_role(relowner, 'USAGE'))
            ORDER BY name""";

    private static final String OUR_SCHEMA = """
            SELECT 'CREATE', 'DATABASE', quote_ident(current_database()), has_database_privilege(current_database(), 'CREATE')
            WHERE {installs} AND NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'tidemark_capture')
            UNION ALL
            SELECT privilege, 'SCHEMA', nspname, has_schema_privilege(oid, privilege)
            FROM pg_namespace, unnest(ARRAY['USAGE', 'CREATE']) privilege
            WHERE nspname = 'tidemark_capture' AND (privilege = 'USAGE' OR {installs})
            UNION ALL
            SELECT privilege, 'TABLE', nspname || '.' || relname, has_table_privilege(c.oid, privilege)
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) privilege
            WHERE nspname = 'tidemark_capture'
              AND (relname IN ('change_log', 'hold', 'gap', 'uptime') OR relname = ANY (?::text[]) AND privilege <> 'UPDATE')
            UNION ALL
            SELECT 'EXECUTE', 'FUNCTION', 'pg_catalog.pg_control_system()', false
            WHERE NOT has_function_privilege('pg_catalog.pg_control_system()', 'EXECUTE')""";

    private static final int GRANTS_QUOTED = 5;

    private final Connection connection;
    private final boolean installs;

    public PostgresTriggerPrivileges(Connection connection, Source source) {
        this.connection = connection;
        this.installs = source.settings().install() == ConnectionSettings.Install.AUTO;
    }

    static String role(Connection connection) throws SQLException {
        return Statements.strings(connection, "SELECT quote_ident(current_user)")
                .get(0);
    }

    public static String explain(List<Privilege> missing, CapturedEntity entity) {
        List<String> grants = missing.stream()
                .map(Privilege::grant)
                .distinct()
                .limit(GRANTS_QUOTED)
                .toList();
        return "The role of '" + entity.source().name() + "' lacks privileges for TRIGGER. Have its DBA run: "
                + String.join("; ", grants) + ". GET /api/v1/entities/" + entity.name()
                + "/authorization lists all; with install=MANUAL the role needs no DDL rights.";
    }

    public List<Privilege> missing(WatchedTables watched) throws SQLException {
        return of(watched).stream().filter(privilege -> !privilege.held()).toList();
    }

    public List<Privilege> of(WatchedTables watched) throws SQLException {
        String role = role(connection);
        Set<Privilege> all = new LinkedHashSet<>();
        for (String table : watched.tables()) {
            String oid = TableOids.of(table);
            all.addAll(grantable(
                    Statements.fill(READING, Map.of("scope", watched.plain() ? "any_column" : "table", "table", oid)),
                    role));
            if (installs) {
                String owning = Statements.fill(OWNING, Map.of("members", TableOids.members(table), "table", oid));
                all.addAll(PostgresSql.list(
                        connection,
                        owning,
                        (row, number) ->
                                new Privilege("OWNERSHIP", row.getString(1), row.getBoolean(2), row.getString(3))));
            }
        }
        String[] logs = PostgresChangeLog.of(connection, watched).stream()
                .map(log -> "log_" + log.name().value())
                .toArray(String[]::new);
        all.addAll(grantable(
                Statements.fill(OUR_SCHEMA, Map.of("installs", String.valueOf(installs))), role, (Object) logs));
        return List.copyOf(all);
    }

    private List<Privilege> grantable(String sql, String role, Object... parameters) throws SQLException {
        return PostgresSql.list(
                connection,
                sql,
                (row, number) -> new Privilege(
                        row.getString(1),
                        row.getString(3),
                        row.getBoolean(4),
                        "GRANT " + row.getString(1) + " ON " + row.getString(2) + " " + row.getString(3) + " TO "
                                + role),
                parameters);
    }
}
