package dev.tidemark.sink.iceberg;

import dev.tidemark.sink.Bookmark;
import dev.tidemark.sink.iceberg.files.LiveFile;
import dev.tidemark.sink.iceberg.files.TableEdit;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

/** Removes the values of masked and withdrawn columns from a table, and with them its old snapshots. */
record ColumnEraser(OpenTable open) {
    /**
     * Stages the change. The files go at the next {@link TableUpkeep#sweep}.
     *
     * @param columns the table's names
     */
    void erase(List<String> columns, Bookmark bookmark) {
        Table table = open.table();
        List<String> present = Stream.concat(
                        columns.stream(),
                        new SchemaEvolution(table, open.target()).earlierColumns(columns::contains).stream())
                .filter(column -> RowIdentity.positionOf(table.schema(), column) >= 0)
                .distinct()
                .toList();
        RowIdentity erased = RowIdentity.of(table.schema(), present);
        boolean mayBeUnfit = RowIdentity.positionOf(table.schema(), IcebergTarget.UNFIT) >= 0;
        try (TableEdit edit = new TableEdit(table, true, present)) {
            for (LiveFile file : edit.stored()) {
                if (present.stream()
                        .anyMatch(column -> mayBeUnfit
                                || hasValues(
                                        file.data(),
                                        table.schema().asStruct().field(column).fieldId()))) {
                    edit.rewrite(file, row -> erased.assign(row, null));
                }
            }
            edit.commit(SnapshotBookmarks.summary(bookmark));
        }
        SnapshotBookmarks.write(table, bookmark);
        TableUpkeep.forgetThePast(table);
    }

    private static boolean hasValues(DataFile file, int fieldId) {
        Long nulls =
                file.nullValueCounts() == null ? null : file.nullValueCounts().get(fieldId);
        return nulls == null || nulls < file.recordCount();
    }
}
