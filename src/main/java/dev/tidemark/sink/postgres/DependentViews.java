package dev.tidemark.sink.postgres;

import java.util.List;

/**
 * The views on some columns of a table, and the views on those. PostgreSQL changes no column's type under a view, so they
 * are dropped and created anew in the same transaction, with their owners, options, privileges and comments.
 */
final class DependentViews {
    /** A view is left alone if it is another role's, is materialized, or has parts that the script would not restore. */
    private static final String QUERY = """
            WITH RECURSIVE dependent (view, path) AS (
                SELECT ev_class, ARRAY[ev_class] FROM pg_attribute
                JOIN pg_depend ON refobjid = attrelid AND refobjsubid = attnum AND classid = 'pg_rewrite'::regclass
                JOIN pg_rewrite r ON r.oid = objid
                WHERE attrelid = to_regclass(?) AND attname = ANY (?::text[])
                UNION
                SELECT ev_class, path || ev_class FROM dependent
                JOIN pg_depend ON refobjid = view AND classid = 'pg_rewrite'::regclass
                JOIN pg_rewrite r ON r.oid = objid AND ev_class <> ALL (path)
            )
            SELECT name,
                   relkind = 'v' AND relpersistence = 'p' AND pg_has_role(relowner, 'USAGE') AND NOT relhastriggers
                       AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND rulename <> '_RETURN')
                       AND NOT EXISTS (SELECT FROM pg_attrdef WHERE adrelid = c.oid)
                       AND NOT EXISTS (SELECT FROM pg_seclabel WHERE objoid = c.oid AND classoid = 'pg_class'::regclass),
                   format('CREATE VIEW %s %s AS %s ALTER VIEW %1$s OWNER TO %4$s',
                          name, 'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(c.oid), relowner::regrole),
                   concat_ws('; ',
                       format('COMMENT ON VIEW %s IS %L', name, obj_description(c.oid, 'pg_class')),
                       (SELECT string_agg(format('COMMENT ON COLUMN %s.%I IS %L', name, attname, description), '; ')
                        FROM pg_description JOIN pg_attribute ON attrelid = objoid AND attnum = objsubid
                        WHERE objoid = c.oid AND classoid = 'pg_class'::regclass),
                       (SELECT string_agg(format('GRANT %s %s ON %s TO %s %s', privilege_type, columns, name,
                                                 CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                                                 CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), '; ')
                        FROM (SELECT '', coalesce(relacl, acldefault('r', relowner))
                              UNION ALL
                              SELECT format('(%I)', attname), attacl FROM pg_attribute WHERE attrelid = c.oid) acls (columns, acl),
                             aclexplode(acl)))
            FROM (SELECT view, max(cardinality(path)) AS depth FROM dependent GROUP BY view) found
            JOIN pg_class c ON c.oid = view,
            LATERAL (SELECT format('%s.%I', relnamespace::regnamespace, relname) AS name) named
            ORDER BY depth, name
            """;

    private final WarehouseSession session;

    /** Each view comes after those that it reads. */
    private final List<View> views;

    private record View(String name, boolean rebuildable, String create, String restore) {}

    DependentViews(WarehouseSession session, TableName table, List<String> columns) {
        this.session = session;
        this.views = session.query(
                QUERY,
                (row, n) -> new View(row.getString(1), row.getBoolean(2), row.getString(3), row.getString(4)),
                table.toString(),
                columns.toArray(String[]::new));
    }

    List<String> names() {
        return views.stream().map(View::name).toList();
    }

    boolean canBeRebuilt() {
        return views.stream().allMatch(View::rebuildable);
    }

    void rebuildAround(String change) {
        if (!views.isEmpty()) {
            session.execute("DROP VIEW " + String.join(", ", names()));
        }
        session.execute(change);
        for (View view : views) {
            session.script(view.create());
            // Default privileges may have given the new view to roles that could not read the old one.
            session.strings("""
                    SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
                    FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass(?)
                    """, view.name())
                    .forEach(role -> session.execute("REVOKE ALL ON " + view.name() + " FROM " + role));
            session.script(view.restore());
        }
    }
}
