package dev.tidemark.sink.postgres;

import dev.tidemark.rows.Change;
import java.util.List;

/** A run's rows, in temporary tables with the types of the table that they are meant for. */
public record IncomingRows(
        StoredTable table,
        List<String> key,
        List<String> columns,
        TableName upserts,
        TableName deletes,
        boolean replaces) {

    /**
     * @param key the table's key columns
     * @param deleted the fields to read of a delete: the key, and perhaps the change time
     */
    public static IncomingRows receive(
            WarehouseSession session,
            RunCopier rows,
            StoredTable table,
            List<String> key,
            FieldMapping upserted,
            FieldMapping deleted) {
        TableName upserts = session.temporary("upserts", table.name(), upserted.columns());
        TableName deletes = session.temporary("deletes", table.name(), deleted.columns());
        rows.copy(session, Change.UPSERT, upserts, upserted);
        rows.copy(session, Change.DELETE, deletes, deleted);
        session.analyze(upserts, key);
        session.analyze(deletes, key);
        return new IncomingRows(
                table, key, upserted.columns(), upserts, deletes, rows.run().replaces());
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
                                .formatted(table.name(), upserts, sameKey)
                        : "DELETE FROM %s t USING %s i WHERE %s".formatted(table.name(), deletes, sameKey));
        new Upsert(session, this).execute();
    }
}
