package dev.tidemark.sink.postgres;

import dev.tidemark.rows.Change;
import dev.tidemark.sink.StoredRun;
import java.util.List;

/** A run's rows, in temporary tables with the types of the table that they are meant for. */
public record IncomingRows(
        TableName table,
        List<String> key,
        List<String> columns,
        TableName upserts,
        TableName deletes,
        boolean replaces) {

    /** @param deleted the fields to read of a delete: the key, and perhaps the change time */
    public static IncomingRows receive(
            WarehouseSession session, StoredRun load, StoredTable table, FieldMapping upserted, FieldMapping deleted) {
        List<String> key = table.spell(load.schema().key());
        TableName upserts = session.temporary("upserts", table.name(), upserted.columns());
        TableName deletes = session.temporary("deletes", table.name(), deleted.columns());
        load.copy(session, Change.UPSERT, upserts, upserted);
        load.copy(session, Change.DELETE, deletes, deleted);
        session.analyze(upserts, key);
        session.analyze(deletes, key);
        return new IncomingRows(table.name(), key, upserted.columns(), upserts, deletes, load.replaces());
    }

    /** A query for the keys that the run names. */
    public String keys() {
        return "SELECT %1$s FROM %2$s UNION ALL SELECT %1$s FROM %3$s".formatted(TargetSql.list(key), upserts, deletes);
    }

    /** Deletes, then upserts. A row that stays the same is not written, so a replacing run leaves no bloat. */
    public void overwrite(WarehouseSession session) {
        String sameKey = TargetSql.match("t", "i", key);
        session.execute(
                replaces
                        ? "DELETE FROM %s t WHERE NOT EXISTS (SELECT FROM %s i WHERE %s)"
                                .formatted(table, upserts, sameKey)
                        : "DELETE FROM %s t USING %s i WHERE %s".formatted(table, deletes, sameKey));
        List<String> values = TargetSql.without(columns, key);
        String onConflict = values.isEmpty()
                ? "NOTHING"
                : "UPDATE SET %s WHERE NOT %s"
                        .formatted(
                                TargetSql.each(values, "%1$s = excluded.%1$s", ", "),
                                TargetSql.identical("t", "excluded", values));
        session.execute("""
                INSERT INTO %1$s AS t (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$s
                ON CONFLICT (%4$s) DO %5$s
                """.formatted(table, TargetSql.list(columns), upserts, TargetSql.list(key), onConflict));
    }
}
