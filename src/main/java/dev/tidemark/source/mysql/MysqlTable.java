package dev.tidemark.source.mysql;

import dev.tidemark.source.Origin;
import java.util.regex.Pattern;

/**
 * A table or view in the catalogue.
 *
 * @param engine empty for a view
 */
public record MysqlTable(String schema, String name, String engine) {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z_]\\w*");

    public String sql() {
        return MysqlSql.identifier(schema) + "." + MysqlSql.identifier(name);
    }

    /** Quoted only where it must be. */
    public Origin.Table origin() {
        return new Origin.Table(shown(schema) + "." + shown(name));
    }

    public boolean isView() {
        return engine.isEmpty();
    }

    public boolean isInnoDb() {
        return engine.equalsIgnoreCase("InnoDB");
    }

    /** The condition for this table in a view of information_schema. */
    public String asCondition() {
        return "TABLE_SCHEMA = " + MysqlSql.text(schema) + " AND TABLE_NAME = " + MysqlSql.text(name);
    }

    private static String shown(String part) {
        return PLAIN.matcher(part).matches() ? part : MysqlSql.identifier(part);
    }
}
