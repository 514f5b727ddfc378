package dev.tidemark.source.postgres;

import dev.tidemark.source.Privilege;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** What our role needs to read a table or function. The tables under a query are known only to who may read them. */
final class ReadPrivileges {
    private static final String OF_TABLE = """
            SELECT p.*, quote_ident(current_user)
            FROM pg_class c, LATERAL (VALUES
                ('USAGE', 'SCHEMA', c.relnamespace::regnamespace::text, has_schema_privilege(c.relnamespace, 'USAGE')),
                ('SELECT', 'TABLE', ?::text, has_any_column_privilege(c.oid, 'SELECT'))) p
            WHERE c.oid = ?::int8::oid""";

    private static final String OF_FUNCTION = """
            SELECT p.*, quote_ident(current_user)
            FROM pg_proc f, LATERAL (VALUES
                ('USAGE', 'SCHEMA', f.pronamespace::regnamespace::text, has_schema_privilege(f.pronamespace, 'USAGE')),
                ('EXECUTE', 'FUNCTION', format('%s(%s)', ?::text, oidvectortypes(f.proargtypes)),
                 has_function_privilege(f.oid, 'EXECUTE'))) p
            WHERE f.oid = ?::int8::oid""";

    private ReadPrivileges() {}

    static List<Privilege> of(Connection connection, Located located) throws SQLException {
        if (located instanceof Located.Table found) {
            PostgresTable table = found.table();
            return PostgresSql.list(connection, OF_TABLE, ReadPrivileges::privilege, table.sql(), table.oid());
        }
        if (located instanceof Located.Function function) {
            return PostgresSql.list(connection, OF_FUNCTION, ReadPrivileges::privilege, function.sql(), function.oid());
        }
        return List.of();
    }

    private static Privilege privilege(ResultSet row, int number) throws SQLException {
        String privilege = row.getString(1);
        String object = row.getString(3);
        String grant = "GRANT " + privilege + " ON " + row.getString(2) + " " + object + " TO " + row.getString(5);
        return new Privilege(privilege, object, row.getBoolean(4), grant);
    }
}
