package dev.tidemark.sink.iceberg.files;

import dev.tidemark.format.ZstdPages;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet file with Iceberg's value writers. Iceberg's own appender needs Hadoop. */
final class ParquetAppender implements Closeable {
    /** For all columns together. A dictionary takes ten times its size in memory. */
    private static final int DICTIONARY_BYTES = 512 * 1024;

    private static final int OPEN_PAGE_BYTES = 2 * 1024 * 1024;
    private static final int MOST_RETAINED_BYTES = 8 * 1024 * 1024;
    private static final int MOST_ROW_GROUPS = 256;

    /** A change reads the keys of a whole file, or rewrites it, so files that compress well must stay small too. */
    static final int MOST_ROWS = 1_000_000;

    private final String location;
    private final MessageType type;
    private final UuidBounds uuids;
    private final ParquetProperties properties;
    private final ParquetValueWriter<StructLike> model;
    private final org.apache.iceberg.io.PositionOutputStream out;
    private final ParquetFileWriter file;
    private @Nullable RowGroup group;
    private int rows;
    private int groups;
    private long length;

    /** The largest and smallest value of each row group stay in memory until the footer is written. */
    private long retainedBytes;

    private static final class RowGroup {
        final ColumnChunkPageWriteStore pages;
        final ColumnWriteStore values;
        long rows;
        long bytes;
        long largestRow;

        RowGroup(MessageType type, ParquetProperties properties) {
            pages = ColumnChunkPageWriteStore.builder()
                    .withCompressorProvider(column -> new ZstdPages())
                    .withSchema(type)
                    .withAllocator(properties.getAllocator())
                    .withColumnIndexTruncateLength(properties.getColumnIndexTruncateLength())
                    .withPageWriteChecksumEnabled(true)
                    .build();
            values = properties.newColumnWriteStore(type, pages);
        }
    }

    ParquetAppender(FileIO io, String location, Schema schema) throws IOException {
        this.location = location;
        type = ParquetSchemaUtil.convert(schema, "table");
        int columns = type.getColumns().size();
        uuids = new UuidBounds(schema);
        ParquetProperties.Builder builder = ParquetProperties.builder()
                .withMinRowCountForPageSizeCheck(1)
                .withPageSize(OPEN_PAGE_BYTES / columns)
                .withDictionaryPageSize(DICTIONARY_BYTES / columns)
                .withSizeStatisticsEnabled(false);
        // Java readers would skip row groups by comparing Parquet's bounds of UUIDs in their own order.
        uuids.positions().forEach(at -> builder.withStatisticsEnabled(type.getFieldName(at), false));
        properties = builder.build();
        model = InternalWriter.createWriter(schema, type);
        out = io.newOutputFile(location).createOrOverwrite();
        file = new ParquetFileWriter(new Output(out), type, ParquetFileWriter.Mode.CREATE, 0, 0, null, properties);
        file.start();
    }

    String location() {
        return location;
    }

    void add(StructLike row, long bytes) {
        if (group == null) {
            group = new RowGroup(type, properties);
            model.setColumnStore(group.values);
        }
        model.write(0, row);
        uuids.add(row);
        group.values.endRecord();
        group.rows++;
        group.bytes += bytes;
        group.largestRow = Math.max(group.largestRow, bytes);
        rows++;
    }

    /** The uncompressed size of the rows that are still in memory. */
    long bufferedBytes() {
        return group == null ? 0 : group.bytes;
    }

    boolean isFull(long targetBytes) {
        return rows >= MOST_ROWS
                || length >= targetBytes
                || retainedBytes >= MOST_RETAINED_BYTES
                || groups >= MOST_ROW_GROUPS;
    }

    void flushRowGroup() throws IOException {
        if (group != null) {
            file.startBlock(group.rows);
            group.values.flush();
            group.pages.flushToFileWriter(file);
            file.endBlock();
            group.values.close();
            group.pages.close();
            retainedBytes += 2 * group.largestRow;
            groups++;
            length = out.getPos();
            group = null;
        }
    }

    /** Completes the file. */
    Metrics finish(MetricsConfig config) throws IOException {
        flushRowGroup();
        file.end(Map.of());
        // Only a stream that has been closed without an error is known to be stored.
        out.close();
        length = out.storedLength();
        return uuids.addTo(ParquetUtil.footerMetrics(file.getFooter(), model.metrics(), config), config);
    }

    long length() {
        return length;
    }

    List<Long> splitOffsets() {
        return ParquetUtil.getSplitOffsets(file.getFooter());
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    private static final class Output extends PositionOutputStream implements OutputFile {
        private final org.apache.iceberg.io.PositionOutputStream out;

        Output(org.apache.iceberg.io.PositionOutputStream out) {
            this.out = out;
        }

        @Override
        public void write(int one) throws IOException {
            out.write(one);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
        }

        @Override
        public long getPos() throws IOException {
            return out.getPos();
        }

        @Override
        public PositionOutputStream create(long blockSizeHint) {
            return this;
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSizeHint) {
            return this;
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
