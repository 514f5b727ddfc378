package dev.tidemark.sink.iceberg.files;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/** A data file of a table, with the positions of its deleted rows. */
public final class LiveFile {
    private static final Schema POSITION_DELETE = DeleteSchemaUtil.pathPosSchema();

    private final Table table;
    private final DataFile data;
    private final List<DeleteFile> deletes;
    private @Nullable BitSet deleted;
    private boolean changed;

    LiveFile(Table table, DataFile data, List<DeleteFile> deletes) {
        this.table = table;
        this.data = data;
        this.deletes = deletes;
    }

    static Problem unreadable(String what) {
        return ProblemCode.TARGET_ERROR.because(
                "Another engine has put " + what
                        + " into the table, which Tidemark cannot read. Rewrite the table's files with that engine, as Parquet with zstd.");
    }

    public DataFile data() {
        return data;
    }

    /** Gives each row that is not deleted, with its position. */
    public void read(Schema columns, ObjIntConsumer<StructLike> reader) {
        readLiving(columns, group -> true, reader);
    }

    /** Leaves out the row groups that the bounds rule out. */
    public void search(Schema columns, KeyBounds keys, ObjIntConsumer<StructLike> reader) {
        MetricsConfig config = MetricsConfig.forTable(table);
        readLiving(columns, group -> keys.admits(data, ParquetUtil.footerMetrics(group, Stream.of(), config)), reader);
    }

    private void readLiving(Schema columns, Predicate<ParquetMetadata> wanted, ObjIntConsumer<StructLike> reader) {
        BitSet gone = deleted();
        read(data, columns, wanted, (row, position) -> {
            if (!gone.get(position)) {
                reader.accept(row, position);
            }
        });
    }

    public void delete(int position) {
        deleted().set(position);
        changed = true;
    }

    boolean isChanged() {
        return changed;
    }

    boolean isEmpty() {
        return deleted().cardinality() == data.recordCount();
    }

    List<DeleteFile> deletes() {
        return deletes;
    }

    /** The delete files that concern no other data file. */
    List<DeleteFile> ownDeletes() {
        return deletes.stream().filter(ContentFileUtil::isFileScoped).toList();
    }

    boolean hasDeletes() {
        return !deletes.isEmpty();
    }

    /** As far as the manifests tell. */
    long deletedRows() {
        return ownDeletes().stream().mapToLong(DeleteFile::recordCount).sum();
    }

    /** Writes all deleted positions, old and new, so that a reader opens one delete file for this data file. */
    DeleteFile writeDeletes() {
        try (ParquetAppender file = new ParquetAppender(table.io(), OwnFiles.newDataLocation(table), POSITION_DELETE)) {
            StructLike row = GenericRecord.create(POSITION_DELETE);
            row.set(0, data.location());
            deleted().stream().forEach(position -> {
                row.set(1, (long) position);
                file.add(row, Long.BYTES);
            });
            Metrics metrics = file.finish(MetricsConfig.forPositionDelete());
            return FileMetadata.deleteFileBuilder(table.specs().get(data.specId()))
                    .ofPositionDeletes()
                    .withPath(file.location())
                    .withFormat(FileFormat.PARQUET)
                    .withPartition(data.partition())
                    .withReferencedDataFile(data.location())
                    .withFileSizeInBytes(file.length())
                    .withMetrics(metrics)
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private BitSet deleted() {
        if (deleted == null) {
            BitSet positions = new BitSet();
            for (DeleteFile file : deletes) {
                if (file.content() != FileContent.POSITION_DELETES) {
                    throw unreadable("equality deletes");
                }
                read(file, POSITION_DELETE, group -> true, (row, position) -> {
                    if (data.location().equals(row.get(0, String.class))) {
                        positions.set(Math.toIntExact(row.get(1, Long.class)));
                    }
                });
            }
            deleted = positions;
        }
        return deleted;
    }

    private void read(
            ContentFile<?> file, Schema columns, Predicate<ParquetMetadata> wanted, ObjIntConsumer<StructLike> reader) {
        if (file.format() != FileFormat.PARQUET) {
            throw unreadable("a file in the format " + file.format());
        }
        ParquetRows.read(table.io().newInputFile(file.location(), file.fileSizeInBytes()), columns, wanted, reader);
    }
}
