package dev.tidemark.sink.postgres.mirror;

import dev.tidemark.format.CopyWriter;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.LiveRows;
import dev.tidemark.sink.RowDifferences;
import dev.tidemark.sink.postgres.FieldMapping;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.Map;

/** Copies the source's rows beside a mirror and compares there, so that both sides have the mirror's types. */
final class MirrorComparison {
    private static final String BY_KEY = """
        SELECT count(*) FILTER (WHERE t.tableoid IS NULL), count(*) FILTER (WHERE i.tableoid IS NULL),
               count(*) FILTER (WHERE t.tableoid IS NOT NULL AND i.tableoid IS NOT NULL AND NOT {same})
        FROM (SELECT tableoid, * FROM {table} WHERE {current}) t FULL JOIN {source} i ON {key}""";

    private static final String BY_CONTENT = """
        SELECT coalesce(sum(greatest(surplus, 0)), 0), coalesce(sum(greatest(-surplus, 0)), 0), 0
        FROM (SELECT sum(side) AS surplus
              FROM (SELECT ROW({columns})::text COLLATE "C", 1 FROM {source}
                    UNION ALL SELECT ROW({columns})::text COLLATE "C", -1 FROM {table}) both_sides (content, side)
              GROUP BY content) counted""";

    private MirrorComparison() {}

    /** @param current the condition for the rows of a table with a key that stand for the source's */
    static RowDifferences of(
            WarehouseSession session, TableWriter mirror, StoredTable stored, String current, LiveRows rows) {
        RowSchema schema = rows.schema();
        FieldMapping fields = FieldMapping.into(stored, Column.names(schema.columns()), mirror);
        TableName source = session.temporary("source", mirror.table(), fields.columns());
        session.copy(
                source,
                fields.columns(),
                out -> {
                    CopyWriter writer = fields.writer(schema, out);
                    rows.read((ndjson, length) -> {
                        for (int at = 0; at < length; ) {
                            at = writer.write(ndjson, at, null);
                        }
                    });
                    writer.flush();
                },
                line -> "row " + line + " of the source");
        Map<String, Object> parts = Map.of(
                "table",
                mirror.table(),
                "current",
                current,
                "source",
                source,
                "columns",
                TargetSql.list(fields.columns()),
                "key",
                TargetSql.match("t", "i", stored.spell(mirror.columnsFor(schema.key()))),
                "same",
                TargetSql.identical("t", "i", fields.columns()));
        return session.query(
                        TargetSql.fill(schema.key().isEmpty() ? BY_CONTENT : BY_KEY, parts),
                        (row, n) -> new RowDifferences(row.getLong(1), row.getLong(2), row.getLong(3)))
                .get(0);
    }
}
