package dev.tidemark.format;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Typed Parquet. A value that its column's type cannot hold is NULL there, and stands as JSON in a last column. Whether
 * there is such a value is known only at the end, so that column is always written, and dropped from the footer if empty.
 */
final class ParquetWriter implements RowWriter {
    /** Counted in NDJSON, row by row: the library's own estimate misses large rows that follow small ones. */
    private static final int ROW_GROUP_BYTES = 16 * 1024 * 1024;

    /** For all columns together. The library allows each a megabyte, and a dictionary takes ten times its size. */
    private static final int DICTIONARY_BYTES = 512 * 1024;

    private static final int OPEN_PAGE_BYTES = 2 * 1024 * 1024;
    private static final String UNFIT_COLUMN = "_unfit";

    private final Line line;
    private final List<ParquetColumn> columns = new ArrayList<>();
    private final MessageType type;
    private final ParquetProperties properties;
    private final ParquetOutput output;
    private final JsonBuffer unfit = new JsonBuffer(0);
    private boolean anyUnfit;
    private @Nullable ParquetFileWriter file;
    private @Nullable Group group;

    ParquetWriter(RowSchema schema, OutputStream out) {
        line = new Line(schema);
        line.fields().forEach(field -> columns.add(new ParquetColumn(field)));
        columns.add(new ParquetColumn(Column.of(unusedName(line.fields()), ColumnType.TEXT, "text")));
        type = new MessageType("row", columns.stream().map(ParquetColumn::type).toList());
        // Pages are measured after every row too.
        ParquetProperties.Builder builder = ParquetProperties.builder()
                .estimateRowCountForPageSizeCheck(false)
                .withMinRowCountForPageSizeCheck(1)
                .withPageSize(OPEN_PAGE_BYTES / columns.size())
                .withDictionaryPageSize(DICTIONARY_BYTES / columns.size())
                .withStatisticsEnabled(false)
                .withSizeStatisticsEnabled(false);
        columns.stream()
                .filter(ParquetColumn::hasStatistics)
                .forEach(column -> builder.withStatisticsEnabled(column.name(), true));
        properties = builder.build();
        output = new ParquetOutput(out);
    }

    private static String unusedName(List<Column> fields) {
        String name = UNFIT_COLUMN;
        while (Column.names(fields).stream().anyMatch(name::equalsIgnoreCase)) {
            name += "_";
        }
        return name;
    }

    @Override
    public void write(byte[] ndjson, int offset, int length) throws IOException {
        int at = offset;
        while (at < offset + length) {
            int next = line.read(ndjson, at);
            if (group == null) {
                group = new Group();
            }
            group.add(ndjson, next - at);
            if (group.bytes >= ROW_GROUP_BYTES) {
                flushGroup();
            }
            at = next;
        }
    }

    private void flushGroup() throws IOException {
        if (group != null) {
            group.writeTo(file());
            close();
        }
    }

    private ParquetFileWriter file() throws IOException {
        if (file == null) {
            file = new ParquetFileWriter(
                    output, type, ParquetFileWriter.Mode.CREATE, ROW_GROUP_BYTES, 0, null, properties);
            file.start();
        }
        return file;
    }

    @Override
    public void finish() throws IOException {
        flushGroup();
        ParquetFileWriter started = file();
        output.holdTail();
        started.end(Map.of());
        output.releaseTail(footer -> {
            footer.getRow_groups().forEach(rowGroup -> rowGroup.getColumns().forEach(ParquetWriter::sortEncodings));
            if (!anyUnfit) {
                dropLastColumn(footer);
            }
        });
    }

    /** The library lists them in the order of a hash set, which differs from one JVM to the next. */
    private static void sortEncodings(ColumnChunk chunk) {
        Collections.sort(chunk.getMeta_data().getEncodings());
        chunk.getMeta_data().getEncoding_stats().sort(PageEncodingStats::compareTo);
    }

    private void dropLastColumn(FileMetaData footer) {
        int last = columns.size() - 1;
        footer.getSchema().remove(footer.getSchemaSize() - 1);
        footer.getSchema().get(0).setNum_children(last);
        footer.getColumn_orders().remove(last);
        for (RowGroup rowGroup : footer.getRow_groups()) {
            ColumnChunk dropped = rowGroup.getColumns().remove(last);
            rowGroup.total_byte_size -= dropped.getMeta_data().getTotal_uncompressed_size();
            rowGroup.total_compressed_size -= dropped.getMeta_data().getTotal_compressed_size();
        }
    }

    @Override
    public void close() {
        if (group != null) {
            group.values.close();
            group.pages.close();
            group = null;
        }
    }

    /** The rows that are held in memory, column by column. */
    private final class Group {
        private final ColumnChunkPageWriteStore pages = ColumnChunkPageWriteStore.builder()
                .withCompressorProvider(column -> new ZstdPages())
                .withSchema(type)
                .withAllocator(properties.getAllocator())
                .withColumnIndexTruncateLength(properties.getColumnIndexTruncateLength())
                .withPageWriteChecksumEnabled(true)
                .build();
        private final ColumnWriteStore values = properties.newColumnWriteStore(type, pages);
        private final ColumnWriter[] writers =
                type.getColumns().stream().map(values::getColumnWriter).toArray(ColumnWriter[]::new);
        private long rows;
        private long bytes;

        void add(byte[] json, int lineBytes) {
            int last = columns.size() - 1;
            unfit.truncate(0);
            for (int field = 0; field < last; field++) {
                ParquetColumn column = columns.get(field);
                if (line.isNull(field)) {
                    column.writeNull(writers[field]);
                } else if (!column.write(json, line.from(field), line.to(field), writers[field])) {
                    column.writeNull(writers[field]);
                    unfit.put(unfit.size() == 0 ? '{' : ',');
                    unfit.putString(column.name());
                    unfit.put(':');
                    unfit.put(json, line.from(field), line.to(field) - line.from(field));
                }
            }
            if (unfit.size() == 0) {
                columns.get(last).writeNull(writers[last]);
            } else {
                unfit.put('}');
                writers[last].write(Binary.fromReusedByteArray(unfit.array(), 0, unfit.size()), 0, 1);
                anyUnfit = true;
            }
            values.endRecord();
            rows++;
            bytes += lineBytes;
        }

        void writeTo(ParquetFileWriter target) throws IOException {
            target.startBlock(rows);
            values.flush();
            pages.flushToFileWriter(target);
            target.endBlock();
        }
    }
}
