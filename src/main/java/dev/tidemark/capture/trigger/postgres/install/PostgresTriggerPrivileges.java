package dev.tidemark.capture.trigger.postgres.install;

import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.TablePrivileges;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Source;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What our role needs for trigger capture, as the source is now. Every GRANT that is listed can be run at once. */
public final class PostgresTriggerPrivileges {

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
              AND relname = ANY ((SELECT '{change_log,hold,gap,uptime}' || ?::name[])::name[])
              AND (privilege <> 'UPDATE' OR NOT starts_with(relname, 'log_'))
            UNION ALL
            SELECT 'EXECUTE', 'FUNCTION', 'pg_catalog.pg_control_system()', false
            WHERE NOT has_function_privilege('pg_catalog.pg_control_system()', 'EXECUTE')""";

    private final Connection connection;
    private final boolean installs;

    public PostgresTriggerPrivileges(Connection connection, Source source) {
        this.connection = connection;
        this.installs = source.settings().install() == ConnectionSettings.Install.AUTO;
    }

    public List<Privilege> missing(WatchedTables watched) throws SQLException {
        return of(watched).stream().filter(privilege -> !privilege.held()).toList();
    }

    public List<Privilege> of(WatchedTables watched) throws SQLException {
        Set<Privilege> all = new LinkedHashSet<>(TablePrivileges.of(connection, watched, installs));
        String[] logs = PostgresChangeLog.of(connection, watched).stream()
                .map(log -> "log_" + log.name().value())
                .toArray(String[]::new);
        all.addAll(TablePrivileges.grantable(
                connection, OUR_SCHEMA.replace("{installs}", String.valueOf(installs)), (Object) logs));
        return List.copyOf(all);
    }
}
