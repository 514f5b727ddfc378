package dev.tidemark.capture.postgres;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.capture.basetable.BaseTableCheck;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;

/** The checks of a definition that hold for any capture which looks changed keys up. */
public final class WatchedTableCheck {
    private static final String INDEXED = TableOids.query("""
        SELECT FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
        WHERE indrelid = {table} AND indisvalid AND attname = ANY (?::text[])""");

    private WatchedTableCheck() {}

    public static BaseTableCheck.KnownTable find(PostgresSource source, String typed) {
        String table = source.table(typed).sql();
        return new BaseTableCheck.KnownTable(
                table,
                source.call(connection -> BaseColumn.of(connection, table)).stream()
                        .map(BaseColumn::name)
                        .toList());
    }

    /** A warning for each look-up that no index serves. */
    public static List<String> missingIndexes(Connection connection, WatchedTables watched) throws SQLException {
        List<String> warnings = new ArrayList<>();
        for (DeltaSpec.BaseTable entry : watched.entries()) {
            String searched = Objects.requireNonNullElse(entry.via(), entry.table());
            Collection<String> by = entry.join() != null
                    ? entry.join().keySet()
                    : Objects.requireNonNull(entry.key()).values();
            if (!Statements.exists(connection, INDEXED, searched, by.toArray(String[]::new))) {
                warnings.add(searched + " has no index that starts with one of " + new TreeSet<>(by)
                        + ", so even a small delta reads all of it.");
            }
        }
        return warnings;
    }

    /** Plans the delta's query, so that columns that cannot be compared show now, not with the first change. */
    public static void tryDelta(CapturedEntity entity, boolean readable) {
        WatchedTables watched = WatchedTables.of(entity);
        try (PostgresSnapshot snapshot =
                ((PostgresSource) entity.source()).snapshot(entity.origin(), new Cancellation())) {
            List<ChangedRows> changes = new ArrayList<>();
            for (String table : watched.tables()) {
                changes.add(
                        snapshot.call(connection -> ChangedRows.none(connection, table, watched.loggedColumns(table))));
            }
            PostgresDeltaQuery query = new PostgresDeltaQuery(
                    snapshot, new CapturedSubscription(0, "", "", entity, List.of(), List.of()), changes);
            if (readable) {
                try (RowCursor rows = snapshot.copy(
                        query.select(entity.key(), List.of()) + " LIMIT 0", query.columns(entity.key()))) {
                    rows.next();
                }
            }
        }
    }
}
