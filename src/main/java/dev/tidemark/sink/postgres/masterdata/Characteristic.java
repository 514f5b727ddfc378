package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import java.util.List;
import java.util.Locale;

/**
 * One kind of master data, such as cost centres.
 *
 * @param navigation the attributes that are indexed and can filter records
 */
public record Characteristic(
        String name,
        String connection,
        String schema,
        List<String> key,
        List<String> attributes,
        List<String> timeDependentAttributes,
        List<String> navigation) {

    /** Time-independent attributes, and every key. */
    TableName p() {
        return new TableName(schema, "p_" + name);
    }

    /** Time-dependent attributes. */
    TableName q() {
        return new TableName(schema, "q_" + name);
    }

    /** Texts. */
    TableName t() {
        return new TableName(schema, "t_" + name);
    }

    /** Hierarchies. */
    TableName h() {
        return new TableName(schema, "h_" + name);
    }

    /** Starts the names of the kept rows from which one of these tables is built. P, Q and texts share theirs. */
    String sourceRowsPrefix(TableName built) {
        return TargetSql.ownName("rows", name, built.equals(h()) ? "nodes" : "keys") + "_";
    }

    TableName view(Version version) {
        return new TableName(schema, name + "_" + version.name().toLowerCase(Locale.ROOT));
    }

    /** The tables that have an active and a modified version. */
    List<TableName> versioned() {
        return List.of(p(), q(), h());
    }

    List<String> allAttributes() {
        return TargetSql.union(attributes, timeDependentAttributes);
    }

    boolean isTimeDependent() {
        return !timeDependentAttributes.isEmpty();
    }

    /** The key and more columns. */
    List<String> keyAnd(String... more) {
        return TargetSql.union(key, List.of(more));
    }
}
