package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.postgres.IncomingRows;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * A subscription's rows as the source has them, and a run that is about to change them. A delete names only the entity's
 * key; these rows tell what it meant, and what is left.
 *
 * @param alone whether no other subscription brings the same kind of content
 */
record SourceRows(StoredTable table, IncomingRows incoming, boolean alone) {
    static final String OFFSET = TargetSql.OWN_PREFIX + "offset";

    /** Spells a column of the source rows, which have the alias {@code s} in every query. */
    static String column(String name) {
        return "s." + TargetSql.id(TargetSql.columnName(name));
    }

    /** The expressions for some of the characteristic's columns. */
    static Map<String, String> columns(Map<String, String> brought, List<String> wanted) {
        Map<String, String> expressions = new LinkedHashMap<>();
        wanted.forEach(name -> expressions.put(name, column(Objects.requireNonNull(brought.get(name)))));
        return expressions;
    }

    /** Gives a query that selects these named expressions from all source rows. */
    String select(Map<String, String> expressions) {
        return expressions.entrySet().stream()
                .map(each -> each.getValue() + " AS " + TargetSql.id(each.getKey()))
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + table.name() + " s"));
    }

    /** Gives a query that selects these named expressions from the rows whose keys are in the run. */
    String selectNamed(Map<String, String> expressions) {
        return incoming.replaces()
                ? select(expressions)
                : "%s WHERE (%s) IN (%s)"
                        .formatted(select(expressions), TargetSql.list("s", incoming.key()), incoming.keys());
    }

    /**
     * Applies the run, and returns a table of what its rows stood for before and stand for now.
     *
     * @param identity what a row stands for, by the columns of {@code built}
     * @param built the table that is built from the rows; a replacing run of its only subscription touches all of it
     */
    TableName absorb(WarehouseSession session, Map<String, String> identity, TableName built) {
        List<String> columns = List.copyOf(identity.keySet());
        String earlier = incoming.replaces() && alone
                ? "SELECT " + TargetSql.list(columns) + " FROM " + built
                : selectNamed(identity);
        TableName before = session.temporary("before", earlier);
        incoming.overwrite(session);
        TableName touched = session.temporary("touched", "TABLE " + before + " UNION " + selectNamed(identity));
        session.analyze(touched, columns);
        return touched;
    }

    /** Fails the apply if one of the run's rows meets the condition, and names the row's offset. */
    void refuse(WarehouseSession session, String condition, String fault) {
        String offsets = selectNamed(Map.of("place", column(OFFSET), "faulty", "(" + condition + ")"));
        session.first(
                        "SELECT place FROM (" + offsets
                                + ") r WHERE faulty ORDER BY string_to_array(place, ':')::bigint[] LIMIT 1",
                        (row, n) -> row.getString(1))
                .ifPresent(offset -> {
                    throw ProblemCode.INVALID_VALUE.because(
                            "The row at offset " + offset + " " + fault + ". Correct it in the source.");
                });
    }
}
