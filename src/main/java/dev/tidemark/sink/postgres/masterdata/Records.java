package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.postgres.Listing;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.Warehouse;
import dev.tidemark.source.Filter;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lists a characteristic's records, hierarchies and pending changes. Before its first target, all are empty. */
public record Records(Warehouse warehouse, Characteristic characteristic) {
    /** The query parameters of {@code records} that are no filters. */
    public static final List<String> PARAMETERS = List.of("version", "keyDate", "language", "after", "limit");

    /**
     * @param language null for only the texts that have none
     * @param filters the value that each key column or navigation attribute must have
     */
    public List<Listing> on(
            Version version, LocalDate keyDate, @Nullable String language, Map<String, String> filters) {
        TableName view = characteristic.view(version);
        List<Filter> conditions = filters.entrySet().stream()
                .map(filter -> Filter.of(filterable(filter.getKey()), Filter.Op.EQ, filter.getValue()))
                .toList();
        List<String> columns = warehouse.transaction(session ->
                StoredTable.find(session, view).map(StoredTable::columnNames).orElse(List.of()));
        if (columns.isEmpty()) {
            return List.of();
        }
        String notLoaded =
                TargetSql.each(TargetSql.without(characteristic.allAttributes(), columns), "NULL::text AS %1$s, ", "");
        String wanted = TargetSql.literal(Objects.requireNonNullElse(language, ""));
        // SAP's one-letter languages differ by case, so the exact spelling comes first.
        String query = """
                SELECT v.*, %1$s t.short, t.medium, t.long FROM %2$s v LEFT JOIN LATERAL (
                    SELECT * FROM %3$s t WHERE %4$s AND upper(t.language) IN (upper(%5$s), '')
                    ORDER BY t.language = %5$s DESC, t.language DESC LIMIT 1) t ON true
                """.formatted(
                        notLoaded, view, characteristic.t(), TargetSql.match("t", "v", characteristic.key()), wanted);
        String valid =
                characteristic.isTimeDependent() ? "WHERE date '" + keyDate + "' BETWEEN v.datefrom AND v.dateto" : "";
        return List.of(Listing.of(query + valid, characteristic.key()).where(conditions));
    }

    /** Empty if neither version has a node. */
    public List<Listing> hierarchy(String name, Version version) {
        String nodes = "FROM " + characteristic.h() + " h WHERE hierarchy = " + TargetSql.literal(name);
        return warehouse.transaction(session -> session.has(characteristic.h()) && session.exists("SELECT " + nodes))
                ? List.of(
                        Listing.of("SELECT node, parent, level " + nodes + " AND " + version.of("h"), List.of("node")))
                : List.of();
    }

    private String filterable(String typed) {
        List<String> allowed = TargetSql.union(characteristic.key(), characteristic.navigation());
        return Names.find("attribute", typed, allowed).orElseThrow(() -> {
            boolean display = Names.find("attribute", typed, characteristic.allAttributes())
                    .isPresent();
            return ProblemCode.INVALID_REQUEST.because(
                    display
                            ? "'" + typed + "' is a display attribute. List it in 'navigation' to filter by it."
                            : "Unknown query parameter '" + typed + "'. This call takes "
                                    + TargetSql.union(PARAMETERS, allowed) + ".");
        });
    }

    /** Old beside new: first attributes, then the stretches of time whose values differ, then nodes. */
    public List<Listing> pending() {
        return warehouse.transaction(session -> new PendingChanges(session, characteristic).listings());
    }
}
