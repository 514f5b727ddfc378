package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.basetable.ViewStructure;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.log.postgres.server.PublishedTable;
import dev.tidemark.capture.log.postgres.stream.FeedSpec;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.ColumnVersion;
import dev.tidemark.capture.postgres.PostgresViewTracer;
import dev.tidemark.capture.postgres.SilentChanges;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.Mask;
import dev.tidemark.source.Relation;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides what the journal must record of a table for a subscription. */
final class FeedSpecs {
    private static final String LAYOUTS = """
        SELECT attrelid::bigint, array_agg(attname::text ORDER BY attnum) FROM pg_attribute
        WHERE attrelid = ANY ({members}) AND attnum > 0 AND NOT attisdropped AND attgenerated = '' GROUP BY 1""";

    private static final String MODIFIERS =
            "SELECT attname, atttypmod FROM pg_attribute WHERE attrelid = ?::bigint::oid";

    /** With a key that is checked only at the end of a statement, two rows may have it for a moment. */
    private static final String UNIQUE = """
        SELECT FROM pg_index WHERE indrelid = {table} AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL
        AND indkey[0:indnkeyatts - 1] <@ ARRAY(SELECT attnum FROM pg_attribute WHERE attrelid = indrelid AND attname = ANY (?::text[]))""";

    /** The columns that a generated column is computed from. */
    private static final String INPUTS = """
        SELECT input.attname FROM pg_attribute made JOIN pg_attrdef ON (adrelid, adnum) = (made.attrelid, made.attnum)
        CROSS JOIN regexp_matches(adbin::text, ':varattno ([0-9]+)', 'g') number
        JOIN pg_attribute input ON input.attrelid = made.attrelid AND number[1]::int = input.attnum
        WHERE made.attrelid = {table} AND made.attname = ?""";

    private FeedSpecs() {}

    static FeedSpec ofKeys(PublishedTable table, List<String> columns) {
        return new FeedSpec(
                table.name(),
                table.oid(),
                columns.stream()
                        .map(name -> recorded(table, name, null, null, null))
                        .toList(),
                null,
                List.of(),
                Map.of(),
                Map.of());
    }

    /** Refuses a table whose versions cannot be told, or not without storing a masked value. */
    static FeedSpec ofRows(
            Connection connection,
            CapturedSubscription subscription,
            PublishedTable table,
            Relation relation,
            UUID load)
            throws SQLException {
        List<String> key = subscription.entity().key();
        if (!Statements.exists(
                connection, Statements.fill(UNIQUE, Map.of("table", TableOids.of(table.name()))), (Object)
                        key.toArray(String[]::new))) {
            throw refusal("needs a unique index on " + key
                    + " that is not deferrable, so that each change belongs to one row. Add one.");
        }
        Map<String, Mask> masks = new TreeMap<>(subscription.masks());
        Set<String> wanted = new TreeSet<>(subscription.columnsOf(relation));
        wanted.addAll(new SilentChanges(subscription).needed(table.name()));
        if (!Collections.disjoint(wanted, table.unlogged())) {
            if (!masks.isEmpty() || relation.columns().size() < table.columns().size()) {
                throw refusal("computes the generated columns " + table.unlogged()
                        + " from all others, and some of those are masked or hidden. Leave the generated ones out.");
            }
            wanted.addAll(table.columns().keySet());
        }
        Map<String, Integer> modifiers = modifiers(connection, table);
        List<BaseColumn> stored = BaseColumn.of(connection, table.name());
        List<FeedSpec.Recorded> recorded = new ArrayList<>();
        for (Column column : relation.columns()) {
            Mask mask = masks.get(column.name());
            if (wanted.contains(column.name())
                    && mask != Mask.NULL
                    && !table.unlogged().contains(column.name())) {
                if (mask != null && column.array()) {
                    throw refusal("cannot hash the array '" + column.name() + "'. Mask it with NULL, or leave it out.");
                }
                recorded.add(recorded(
                        table,
                        column.name(),
                        modifiers.get(column.name()),
                        BaseColumn.named(column.name(), stored, table.name()).collation(),
                        mask == null ? null : column.type()));
            }
        }
        return new FeedSpec(
                table.name(),
                table.oid(),
                recorded,
                load,
                relation.columns(),
                masks,
                masks.isEmpty() ? Map.of() : layouts(connection, table));
    }

    /** The journal keeps the columns that a view joins by in the clear. */
    static void requireUnmaskedJoins(CapturedEntity entity, Relation relation, Set<String> masked) {
        maskedJoin(entity, relation, masked).ifPresent(cause -> {
            throw ProblemCode.INVALID_DEFINITION.because(
                    cause + " Mask only plain columns that are not joined by, or use TRIGGER.");
        });
    }

    /** Tells of a masked column that may come from one that the entity's feeds record; empty if there is none. */
    static Optional<String> maskedJoin(CapturedEntity entity, Relation relation, Set<String> masked) {
        WatchedTables watched = WatchedTables.of(entity);
        List<String> present = Column.names(relation.columns()).stream()
                .filter(masked::contains)
                .toList();
        if (watched.plain() || present.isEmpty()) {
            return Optional.empty();
        }
        PostgresSource source = (PostgresSource) entity.source();
        Map<String, ViewStructure.ColumnOrigin> origins =
                PostgresViewTracer.of(source, entity.origin(), present).keyOrigins();
        for (String column : present) {
            ViewStructure.ColumnOrigin origin = origins.get(column);
            if (origin != null && watched.neededColumns(origin.table()).contains(origin.column())) {
                return Optional.of("The masked column '" + column
                        + "' is one that delta.tables joins by, so LOG would store it in the clear.");
            }
            if (origin == null
                    || !Collections.disjoint(watched.neededColumns(origin.table()), inputs(source, origin))) {
                return Optional.of(
                        "The masked column '" + column
                                + "' is computed, and may come from a column that delta.tables joins by, which LOG would store in the clear.");
            }
        }
        return Optional.empty();
    }

    private static List<String> inputs(PostgresSource source, ViewStructure.ColumnOrigin origin) {
        return source.call(connection -> Statements.strings(
                connection, Statements.fill(INPUTS, Map.of("table", TableOids.of(origin.table()))), origin.column()));
    }

    private static Map<Long, List<String>> layouts(Connection connection, PublishedTable table) throws SQLException {
        Map<Long, List<String>> layouts = new TreeMap<>();
        PostgresSql.list(
                        connection,
                        Statements.fill(LAYOUTS, Map.of("members", TableOids.members(table.name()))),
                        (row, number) -> Map.entry(row.getLong(1), List.of((String[])
                                row.getArray(2).getArray())))
                .forEach(layout -> layouts.put(layout.getKey(), layout.getValue()));
        return layouts;
    }

    private static Map<String, Integer> modifiers(Connection connection, PublishedTable table) throws SQLException {
        return PostgresSql.list(
                        connection, MODIFIERS, (row, number) -> Map.entry(row.getString(1), row.getInt(2)), table.oid())
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static FeedSpec.Recorded recorded(
            PublishedTable table,
            String column,
            @Nullable Integer modifier,
            @Nullable String collation,
            @Nullable ColumnType hashedAs) {
        ColumnVersion version = table.columns().get(column);
        if (version == null) {
            throw ProblemCode.INTERRUPTED.because("The source's columns changed as the run began. Ask again.");
        }
        return new FeedSpec.Recorded(column, version.type(), modifier, collation, hashedAs);
    }

    private static Problem refusal(String why) {
        return ProblemCode.INVALID_DEFINITION.because("versions ALL " + why);
    }
}
