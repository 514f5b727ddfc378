package dev.tidemark.sink.postgres.mirror;

import dev.tidemark.capture.RunType;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.postgres.FieldMapping;
import dev.tidemark.sink.postgres.RunCopier;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns the changes of one run into versions, and adds those to a history table. */
final class HistoryMerge {
    private static final String UPSERT_OFFSET = "tidemark_upsert";
    private static final String DELETE_OFFSET = "tidemark_delete";
    private static final String TRANSACTION = "tidemark_tx";

    private static final Map<String, String> OF_CHANGES =
            Map.of(TRANSACTION, "text", UPSERT_OFFSET, "text", DELETE_OFFSET, "text");
    private static final Map<String, String> OF_VERSIONS =
            Map.of(DELETE_OFFSET, "text", "tidemark_n", "interval", HistoryTable.VALID_TO, "timestamptz");

    private static final String DELETE_ABSENT_KEYS = """
            INSERT INTO {changes} ({key}, tidemark_delete) SELECT {key}, '0' FROM {table} t
            WHERE valid_to IS NULL AND NOT EXISTS (SELECT FROM {changes} c WHERE {sameKey})""";

    /**
     * A change counts if others could see it, as the last of its key in its transaction, and if it differs from the
     * state before it. A state is the row's text, which works for any type, or NULL for no row. After a reread, the
     * table may know changes already; the last one counts all the same, since two clocks are compared.
     *
     * <p>Each version begins at least a microsecond after the one before it, whatever the clocks say. Unrolled, that is
     * the running maximum of (time - n), plus n.
     */
    private static final String VERSIONS = """
            INSERT INTO {versions} ({columns}, tidemark_delete, tidemark_n, valid_from, valid_to)
            WITH placed AS (
                SELECT c.*, string_to_array(coalesce(tidemark_upsert, tidemark_delete), ':')::bigint[] AS tidemark_place,
                    CASE WHEN tidemark_delete IS NULL THEN ROW({columns})::text END COLLATE "C" AS tidemark_state
                FROM {changes} c
            ), ordered AS (
                SELECT *, lead(false, 1, true) OVER w AS tidemark_last, lead(tidemark_tx) OVER w AS tidemark_next_tx
                FROM placed WINDOW w AS (PARTITION BY {key} ORDER BY tidemark_place)
            ), visible AS (
                SELECT c.*, tidemark_floor, lag(tidemark_state, 1, tidemark_stored) OVER w AS tidemark_before
                FROM ordered c LEFT JOIN LATERAL (
                    SELECT coalesce(valid_to, valid_from) AS tidemark_floor,
                        CASE WHEN valid_to IS NULL THEN ROW({columns})::text END COLLATE "C" AS tidemark_stored
                    FROM {table} t WHERE {sameKey} ORDER BY valid_from DESC LIMIT 1) newest ON true
                WHERE tidemark_last OR (tidemark_next_tx IS DISTINCT FROM tidemark_tx
                    AND ({reread} AND valid_from <= tidemark_floor) IS NOT TRUE)
                WINDOW w AS (PARTITION BY {key} ORDER BY tidemark_place)
            ), numbered AS (
                SELECT *, row_number() OVER (PARTITION BY {key} ORDER BY tidemark_place) * interval '1 microsecond' AS tidemark_n
                FROM visible WHERE tidemark_state IS DISTINCT FROM tidemark_before
            ), timed AS (
                SELECT {columns}, tidemark_delete, tidemark_n,
                    greatest(max(coalesce(valid_from, {readAt}) - tidemark_n) OVER w, tidemark_floor) + tidemark_n AS valid_from
                FROM numbered WINDOW w AS (PARTITION BY {key} ORDER BY tidemark_place)
            )
            SELECT *, lead(valid_from) OVER (PARTITION BY {key} ORDER BY tidemark_n) AS valid_to FROM timed""";

    private static final String CLOSE = """
            UPDATE {table} t SET valid_to = c.valid_from FROM {versions} c
            WHERE {sameKey} AND t.valid_to IS NULL AND tidemark_n = interval '1 microsecond'""";

    private static final String OPEN = """
            INSERT INTO {table} ({columns}, valid_from, valid_to) OVERRIDING SYSTEM VALUE
            SELECT {columns}, valid_from, valid_to FROM {versions} WHERE tidemark_delete IS NULL""";

    private static final String FIRST_LOAD = """
            INSERT INTO {table} ({columns}, valid_from) OVERRIDING SYSTEM VALUE
            SELECT {columns}, {readAt} FROM {changes} WHERE tidemark_delete IS NULL""";

    private final WarehouseSession session;
    private final HistoryTable writer;
    private final StoredTable stored;
    private final RunCopier rows;
    private final StoredRun run;
    private final Map<String, Object> names = new HashMap<>();

    HistoryMerge(WarehouseSession session, HistoryTable writer, StoredTable stored, RunCopier rows) {
        this.session = session;
        this.writer = writer;
        this.stored = stored;
        this.rows = rows;
        run = rows.run();
    }

    void execute() {
        FieldMapping values =
                FieldMapping.into(stored, Column.names(run.schema().columns()), writer);
        FieldMapping key = FieldMapping.into(stored, run.schema().key(), writer);
        List<String> kept = leftOut(values.columns());
        List<String> columns = TargetSql.union(values.columns(), kept);
        List<String> timed = TargetSql.union(columns, List.of(HistoryTable.VALID_FROM));
        names.put("table", stored.name());
        names.put("columns", TargetSql.list(columns));
        names.put("key", TargetSql.list(key.columns()));
        names.put("sameKey", TargetSql.match("t", "c", key.columns()));
        names.put("readAt", TargetSql.literal(run.readAt()));
        names.put("reread", run.rereads() || run.followsReread());

        TableName changes = session.temporary("changes", stored.name(), timed, OF_CHANGES);
        names.put("changes", changes);
        rows.copy(session, Change.UPSERT, changes, withCommit(values).withOffset(UPSERT_OFFSET));
        rows.copy(session, Change.DELETE, changes, withCommit(key).withOffset(DELETE_OFFSET));
        if (run.replaces() && !session.exists("SELECT FROM " + stored.name())) {
            session.execute(sql(FIRST_LOAD));
            return;
        }
        session.analyze(changes, key.columns());
        if (run.replaces()) {
            session.execute(sql(DELETE_ABSENT_KEYS));
        }
        if (!kept.isEmpty()) {
            names.put("kept", TargetSql.each(kept, "%1$s = t.%1$s", ", "));
            session.execute(sql("UPDATE {changes} c SET {kept} FROM {table} t WHERE {sameKey} AND t.valid_to IS NULL"));
        }
        TableName versions = session.temporary("versions", stored.name(), timed, OF_VERSIONS);
        names.put("versions", versions);
        session.execute(sql(VERSIONS));
        session.analyze(versions, key.columns());
        session.execute(sql(CLOSE));
        session.execute(sql(OPEN));
    }

    /** The columns that a FULL run of only some columns says nothing about, and that keep their values. */
    private List<String> leftOut(List<String> delivered) {
        if (run.type() != RunType.FULL || run.replaces()) {
            return List.of();
        }
        List<String> all = writer
                .columnsFor(Column.names(writer.subscribed().schema().columns()))
                .stream()
                .flatMap(column -> stored.column(column).stream())
                .filter(column -> !column.generated())
                .map(StoredTable.StoredColumn::name)
                .toList();
        return TargetSql.without(all, delivered);
    }

    private FieldMapping withCommit(FieldMapping fields) {
        return run.schema().hasVersions()
                ? fields.with(RowSchema.TX_FIELD, TRANSACTION)
                        .with(RowSchema.COMMITTED_AT_FIELD, HistoryTable.VALID_FROM)
                : fields;
    }

    private String sql(String template) {
        return TargetSql.fill(template, names);
    }
}
