package dev.tidemark.source.standard;

import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.jdbc.SqlSyntax;
import java.util.regex.Pattern;

/**
 * A table or view in the catalogue.
 *
 * @param schema empty in a database that has none
 */
record StandardTable(String schema, String name, Relation.Kind kind) {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z_]\\w*");

    String sql(SqlSyntax syntax) {
        return (schema.isEmpty() ? "" : syntax.identifier(schema) + ".") + syntax.identifier(name);
    }

    /** Quoted only where it must be. */
    Origin.Table origin() {
        return new Origin.Table((schema.isEmpty() ? "" : shown(schema) + ".") + shown(name));
    }

    private static String shown(String part) {
        return PLAIN.matcher(part).matches() ? part : '"' + part.replace("\"", "\"\"") + '"';
    }
}
