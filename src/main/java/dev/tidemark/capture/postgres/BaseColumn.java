package dev.tidemark.capture.postgres;

import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of a watched table. Its types are those under any domain.
 *
 * @param declaredType as the table has it, by schema and name
 * @param type with its length or scale
 * @param bareType without them
 * @param builtIn whether the log keeps it in its own type. Others are kept as text, so that the log never stands in the
 *     way of dropping a type
 * @param collation null for the default
 */
public record BaseColumn(
        String name,
        String declaredType,
        String type,
        String bareType,
        boolean builtIn,
        @Nullable String collation,
        boolean deterministic) {

    private static final String OF_TABLE = TableOids.query("""
            SELECT a.attname, (SELECT typnamespace::regnamespace || '.' || typname FROM pg_type WHERE oid = a.atttypid),
                   format_type(base.type, base.modifier), format_type(base.type, -1),
                   base.type = ANY ('{bool,int2,int4,int8,numeric,float4,float8,date,time,timestamp,timestamptz,uuid,bytea,
                                      text,varchar,bpchar}'::regtype[]),
                   CASE WHEN c.collname <> 'default' THEN c.oid::regcollation::text END, c.collisdeterministic IS NOT FALSE
            FROM pg_attribute a
            LEFT JOIN pg_collation c ON c.oid = a.attcollation
            CROSS JOIN LATERAL (
                WITH RECURSIVE walk(type, modifier, depth) AS (
                    SELECT a.atttypid, a.atttypmod, 0
                    UNION ALL
                    SELECT t.typbasetype, t.typtypmod, depth + 1
                    FROM walk, LATERAL (SELECT * FROM pg_type WHERE oid = walk.type OFFSET 0) t WHERE t.typtype = 'd')
                SELECT * FROM walk ORDER BY depth DESC LIMIT 1) base
            WHERE a.attrelid = {table} AND a.attnum > 0 AND NOT a.attisdropped
            ORDER BY a.attnum""");

    public static List<BaseColumn> of(Connection connection, String table) throws SQLException {
        return PostgresSql.list(
                connection,
                OF_TABLE,
                (row, number) -> new BaseColumn(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getBoolean(5),
                        row.getString(6),
                        row.getBoolean(7)),
                table);
    }

    public static BaseColumn named(String name, List<BaseColumn> columns, String table) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow(() -> BaseTableProblems.missingColumn(name, table));
    }

    public String loggedType() {
        return builtIn ? bareType : "text";
    }

    /** This column of a row, as the log keeps it. Unlike a cast, concat runs no code of the table's owner. */
    public String toLog(String row) {
        return builtIn ? in(row) : "CASE WHEN num_nulls(" + in(row) + ") = 0 THEN concat(" + in(row) + ") END";
    }

    /** The logged value, in the table's type and collation again. */
    public String fromLog(String logged) {
        return (builtIn ? logged : logged + "::" + type) + (collation == null ? "" : " COLLATE " + collation);
    }

    /** This column of a row, ready for a comparison: a domain over an enum has no operators. */
    public String operand(String row) {
        return builtIn ? in(row) : in(row) + "::" + type;
    }

    public String in(String row) {
        return row + "." + PostgresSql.identifier(name);
    }
}
