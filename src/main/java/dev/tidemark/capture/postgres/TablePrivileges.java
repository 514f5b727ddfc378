package dev.tidemark.capture.postgres;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** What our role needs on the tables that a capture watches. Every GRANT that is listed can be run at once. */
public final class TablePrivileges {
    private static final String READING = TableOids.query("""
            SELECT p.* FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (VALUES
              ('USAGE', 'SCHEMA', quote_ident(nspname), has_schema_privilege(n.oid, 'USAGE')),
              ('SELECT', 'TABLE', format('%I.%I', nspname, relname), has_{scope}_privilege(c.oid, 'SELECT'))) p
            WHERE c.oid = {table}""");

    /**
     * Only an owner may drop a trigger or publish a table. Membership in a superuser would give far too much, and a
     * superuser loses nothing by giving a table away.
     */
    private static final String OWNING = TableOids.query("""
            SELECT name, pg_has_role(relowner, 'USAGE'),
                   CASE WHEN rolsuper THEN format('ALTER TABLE %s OWNER TO %I', name, current_user)
                        ELSE format('GRANT %I TO %I', rolname, current_user) END
            FROM pg_class c JOIN pg_roles r ON r.oid = relowner, format('%s.%I', relnamespace::regnamespace, relname) name
            WHERE c.oid = ANY ({members}) AND (c.oid = {table} OR NOT pg_has_role(relowner, 'USAGE'))
            ORDER BY name""");

    private static final int GRANTS_QUOTED = 5;

    private TablePrivileges() {}

    /** @param installs whether our role alters the tables, and not a DBA */
    public static List<Privilege> of(Connection connection, WatchedTables watched, boolean installs)
            throws SQLException {
        List<Privilege> all = new ArrayList<>();
        for (String table : watched.tables()) {
            all.addAll(
                    grantable(connection, READING.replace("{scope}", watched.plain() ? "any_column" : "table"), table));
            if (installs) {
                all.addAll(PostgresSql.list(
                        connection,
                        OWNING,
                        (row, number) ->
                                new Privilege("OWNERSHIP", row.getString(1), row.getBoolean(2), row.getString(3)),
                        table));
            }
        }
        return all;
    }

    /** @param sql gives a privilege, the kind of its object, the object, and whether it is held */
    public static List<Privilege> grantable(Connection connection, String sql, Object... parameters)
            throws SQLException {
        return PostgresSql.list(
                connection,
                "SELECT *, quote_ident(current_user) FROM (" + sql + ") needed",
                (row, number) -> new Privilege(
                        row.getString(1),
                        row.getString(3),
                        row.getBoolean(4),
                        "GRANT " + row.getString(1) + " ON " + row.getString(2) + " " + row.getString(3) + " TO "
                                + row.getString(5)),
                parameters);
    }

    public static String role(Connection connection) throws SQLException {
        return Statements.strings(connection, "SELECT quote_ident(current_user)")
                .get(0);
    }

    public static String explain(List<Privilege> missing, CapturedEntity entity) {
        List<String> grants = missing.stream()
                .map(Privilege::remedy)
                .distinct()
                .limit(GRANTS_QUOTED)
                .toList();
        return "The role of '" + entity.source().name() + "' lacks privileges for "
                + entity.delta().method() + ". Have its DBA run: "
                + String.join("; ", grants) + ". GET /api/v1/entities/" + entity.name()
                + "/authorization lists all; with install=MANUAL the role needs no DDL rights.";
    }
}
