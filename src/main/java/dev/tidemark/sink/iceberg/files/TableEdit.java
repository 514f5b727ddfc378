package dev.tidemark.sink.iceberg.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DeleteFileSet;

/** Collects the rows that a table gains and loses, and makes one snapshot of them. */
public final class TableEdit implements AutoCloseable {
    private final Table table;
    private final boolean copies;
    private final List<LiveFile> stored;
    private final List<DataFile> added = Collections.synchronizedList(new ArrayList<>());
    private final Set<LiveFile> removed = new LinkedHashSet<>();
    private final Set<DeleteFile> storedDeletes = DeleteFileSet.create();
    private final DataFileWriter writer;

    /**
     * @param copies whether a file that loses rows is rewritten, and gets no delete file
     * @param searched the columns whose bounds the stored files must have at hand
     */
    public TableEdit(Table table, boolean copies, List<String> searched) {
        this.table = table;
        this.copies = copies;
        writer = new DataFileWriter(table, added::add);
        stored = filesOf(table, searched);
        stored.forEach(file -> storedDeletes.addAll(file.deletes()));
    }

    /** @param searched the columns whose bounds the files must have at hand */
    public static List<LiveFile> filesOf(Table table, List<String> searched) {
        List<LiveFile> files = new ArrayList<>();
        TableScan scan = searched.isEmpty() ? table.newScan() : table.newScan().includeColumnStats(searched);
        try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
            tasks.forEach(task -> files.add(new LiveFile(table, task.file(), task.deletes())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }

    public Schema schema() {
        return table.schema();
    }

    public boolean isPartitionedBy(Types.NestedField column) {
        return !table.spec().getFieldsBySourceId(column.fieldId()).isEmpty();
    }

    /** The files that the table had before. */
    public List<LiveFile> stored() {
        return Collections.unmodifiableList(stored);
    }

    public void add(StructLike row) {
        writer.write(row);
    }

    /** Adds rows in files that have no others. Several threads may do so at once. */
    public void addApart(Consumer<Consumer<StructLike>> rows) {
        try (DataFileWriter own = new DataFileWriter(table, added::add)) {
            rows.accept(own::write);
            own.flush();
        }
    }

    public void clear() {
        removed.addAll(stored);
    }

    /** Replaces a file by its living rows, which the caller may change on their way. */
    public void rewrite(LiveFile file, Consumer<StructLike> change) {
        file.read(table.schema(), (row, position) -> {
            change.accept(row);
            writer.write(row);
        });
        removed.add(file);
    }

    public void commit(Map<String, String> summary) {
        List<DeleteFile> deletes = settleDeletes();
        if (removed.isEmpty() && deletes.isEmpty()) {
            AppendFiles append = table.newAppend();
            added.forEach(append::appendFile);
            summary.forEach(append::set);
            append.commit();
            return;
        }
        RowDelta delta =
                table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
        added.forEach(delta::addRows);
        deletes.forEach(delta::addDeletes);
        removed.stream().map(LiveFile::data).forEach(delta::removeRows);
        obsoleteDeletes().forEach(delta::removeDeletes);
        summary.forEach(delta::set);
        delta.commit();
    }

    /** Rewrites the files that slow scans down, in a snapshot that changes no row. Returns false if there are none. */
    public boolean compact(Map<String, String> summary) {
        CompactionPolicy.choose(stored, DataFileWriter.targetBytes(table), copies)
                .forEach(file -> rewrite(file, row -> {}));
        if (removed.isEmpty()) {
            return false;
        }
        writer.flush();
        RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        removed.forEach(file -> rewrite.deleteFile(file.data()));
        obsoleteDeletes().forEach(rewrite::deleteFile);
        added.forEach(rewrite::addFile);
        summary.forEach(rewrite::set);
        rewrite.commit();
        return true;
    }

    @Override
    public void close() {
        writer.close();
    }

    private List<DeleteFile> settleDeletes() {
        List<DeleteFile> deletes = new ArrayList<>();
        for (LiveFile file : stored.stream().filter(LiveFile::isChanged).toList()) {
            if (file.isEmpty()) {
                removed.add(file);
            } else if (copies) {
                rewrite(file, row -> {});
            } else {
                deletes.add(file.writeDeletes());
            }
        }
        writer.flush();
        return deletes;
    }

    private Collection<DeleteFile> obsoleteDeletes() {
        return removed.containsAll(stored)
                ? storedDeletes
                : stored.stream()
                        .filter(file -> file.isChanged() || removed.contains(file))
                        .flatMap(file -> file.ownDeletes().stream())
                        .toList();
    }
}
