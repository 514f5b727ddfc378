package dev.tidemark.capture.postgres;

import dev.tidemark.source.postgres.PostgresSql;
import java.util.Map;

/** SQL expressions that find a table in the catalogue by its stored name. */
public final class TableOids {

    /** NULL if there is no such table. Unlike to_regclass, this needs no privilege on the schema. */
    private static final String OID = """
            (SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace \
            WHERE nspname = (parse_ident({table}))[1]::name AND relname = (parse_ident({table}))[2]::name)""";

    /** A table with its partitions and inheritance children, at any depth. Others' temporary tables cannot be read. */
    private static final String MEMBERS = """
            ARRAY(WITH RECURSIVE tree(id) AS (
                      SELECT {table}
                      UNION
                      SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id
                      WHERE (SELECT relpersistence FROM pg_class WHERE oid = inhrelid) <> 't')
                  SELECT id FROM tree)""";

    private TableOids() {}

    public static String of(String table) {
        return Statements.fill(OID, Map.of("table", PostgresSql.text(table)));
    }

    /** As {@link #members}, where an SQL expression gives the table's name. */
    public static String membersOf(String expression) {
        return Statements.fill(MEMBERS, Map.of("table", Statements.fill(OID, Map.of("table", expression))));
    }

    /**
     * Makes a query whose first parameter is the name of the table that {@code {table}} and {@code {members}} stand for. Its
     * text is the same for all tables, so the server plans it once, which takes far longer than running it.
     */
    public static String query(String template) {
        String name = "(SELECT name FROM asked)";
        return "WITH asked(name) AS MATERIALIZED (SELECT ?::text)\n"
                + template.replace("{table}", Statements.fill(OID, Map.of("table", name)))
                        .replace("{members}", membersOf(name));
    }

    /** The oids of the table and of all that is read with it, as an array. */
    public static String members(String table) {
        return membersOf(PostgresSql.text(table));
    }
}
