package dev.tidemark.sink.iceberg;

import dev.tidemark.rows.Column;
import dev.tidemark.sink.LiveRows;
import dev.tidemark.sink.RowDifferences;
import dev.tidemark.sink.iceberg.files.LiveFile;
import dev.tidemark.sink.iceberg.files.TableEdit;
import dev.tidemark.sink.iceberg.lake.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Compares a table with its source. The source's rows get the table's types, as they would on their way in. */
final class TableComparison {
    private final Lake lake;
    private final IcebergTarget target;
    private final LiveRows source;
    private final Table table;
    private final Schema schema;
    private final RowIdentity key;
    private final RowIdentity content;

    TableComparison(Lake lake, IcebergTarget target, Table table, LiveRows source) {
        this.lake = lake;
        this.target = target;
        this.source = source;
        this.table = table;
        schema = comparedColumns();
        content = RowIdentity.of(
                schema, target.columnsFor(Column.names(source.schema().columns())));
        key = source.schema().key().isEmpty() ? content : RowIdentity.ofKey(schema, target, source.schema());
    }

    RowDifferences execute() {
        List<LiveFile> files = lake.call(() -> TableEdit.filesOf(table, List.of()));
        long rows = files.stream().mapToLong(file -> file.data().recordCount()).sum();
        RowParser parser = new RowParser(source.schema(), target, schema);
        try (RowTally tally = new RowTally(rows)) {
            source.read((ndjson, length) -> {
                for (int at = 0; at < length; ) {
                    at = parser.read(ndjson, at);
                    add(tally, parser.row(ndjson), RowTally.SOURCE);
                }
            });
            lake.call(() -> {
                files.forEach(file -> file.read(schema, (row, position) -> add(tally, row, RowTally.TARGET)));
                return true;
            });
            return tally.differences();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void add(RowTally tally, StructLike row, int side) {
        tally.add(key.of(row), content.of(row), side);
    }

    /** A column that the table lacks, or has in another type, gets an id that no file knows, and so reads as NULL. */
    private Schema comparedColumns() {
        AtomicInteger unknown = new AtomicInteger(Integer.MAX_VALUE / 2);
        Map<String, Type> wanted = target.columns(source.schema());
        wanted.put(IcebergTarget.UNFIT, Types.StringType.get());
        List<Types.NestedField> fields = new ArrayList<>();
        wanted.forEach((name, type) -> {
            Types.NestedField stored = table.schema().asStruct().field(name);
            fields.add(
                    stored != null && IcebergTypes.holds(stored.type(), type)
                            ? stored
                            : Types.NestedField.optional(
                                    unknown.incrementAndGet(),
                                    name,
                                    TypeUtil.assignFreshIds(type, unknown::incrementAndGet)));
        });
        return new Schema(fields);
    }
}
