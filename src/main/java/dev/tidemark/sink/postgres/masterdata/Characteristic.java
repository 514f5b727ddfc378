package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Locale;

/**
 * One kind of master data, such as cost centres.
 */
public record Characteristic(
        @Schema(description = "The characteristic's name") String name,

        @Schema(description = "The connection that holds its tables")
        String connection,

        @Schema(description = "The schema of its tables") String schema,

        @Schema(description = "The columns that identify a record")
        List<String> key,

        @Schema(description = "The attributes that have one value for all days")
        List<String> attributes,

        @Schema(description = "The attributes whose values hold from one day to another")
        List<String> timeDependentAttributes,

        @Schema(description = "The attributes that are indexed and can filter records")
        List<String> navigation) {

    /** The table of the time-independent attributes, which has every key. */
    TableName p() {
        return new TableName(schema, "p_" + name);
    }

    /** The table of the time-dependent attributes. */
    TableName q() {
        return new TableName(schema, "q_" + name);
    }

    /** The table of the texts. */
    TableName t() {
        return new TableName(schema, "t_" + name);
    }

    /** The table of the hierarchies. */
    TableName h() {
        return new TableName(schema, "h_" + name);
    }

    /** The table that keeps a subscription's source rows. Stored tables have this name, so it must never change. */
    TableName sourceRows(SubscriptionId subscription, TargetDefinition.Kind kind) {
        String digest = TargetSql.digest(subscription.entity() + "/" + subscription.subscriber());
        return new TableName(schema, sourceRowsPrefix(kind == TargetDefinition.Kind.HIERARCHY ? h() : p()) + digest);
    }

    /** Starts the names of the source rows from which one of these tables is built. P, Q and texts share theirs. */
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
