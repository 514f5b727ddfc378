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
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Typed Parquet. A value that its column's type cannot hold is NULL there, and stands as JSON in a last column. Whether
 * there is such a value is known only at the end, so that column is always written, and dropped from the footer if empty.
 */
final class ParquetWriter implements RowWriter {
    /** Counted in NDJSON, row by row: the library's own estimate misses large rows that follow small ones. */
    private static final int ROW_GROUP_BYTES = 16 * 1024 * 1024;

    /** For all columns together. A dictionary takes several times its size. */
    private static final int DICTIONARY_BYTES = 512 * 1024;

    private static final int OPEN_PAGE_BYTES = 2 * 1024 * 1024;
    private static final int PAGE_BYTES = 256 * 1024;
    private static final String UNFIT_COLUMN = "_unfit";

    private final Line line;
    private final List<ParquetColumn> columns = new ArrayList<>();
    private final MessageType type;
    private final ParquetProperties properties;
    private final ParquetOutput output;
    private final PagesAhead compressor = new PagesAhead();
    private final JsonBuffer unfit = new JsonBuffer(0);
    private boolean anyUnfit;
    private @Nullable ParquetFileWriter file;
    private @Nullable Group group;

    ParquetWriter(RowSchema schema, OutputStream out) {
        line = new Line(schema);
        line.fields().forEach(field -> columns.add(new ParquetColumn(field)));
        columns.add(new ParquetColumn(Column.of(unusedName(line.fields()), ColumnType.TEXT, "text")));
        type = new MessageType("row", columns.stream().map(ParquetColumn::type).toList());
        ParquetProperties.Builder builder = ParquetProperties.builder()
                .withPageSize(Math.min(PAGE_BYTES, OPEN_PAGE_BYTES / columns.size()))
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
        compressor.close();
        if (group != null) {
            group.pages.close();
            group = null;
        }
    }

    /** The rows that are held in memory, column by column. */
    private final class Group {
        private final ColumnChunkPageWriteStore pages = ColumnChunkPageWriteStore.builder()
                .withCompressorProvider(column -> compressor)
                .withSchema(type)
                .withAllocator(properties.getAllocator())
                .withColumnIndexTruncateLength(properties.getColumnIndexTruncateLength())
                .withPageWriteChecksumEnabled(true)
                .build();
        private final ParquetPages[] writers = type.getColumns().stream()
                .map(column -> new ParquetPages(column, properties, pages.getPageWriter(column), compressor))
                .toArray(ParquetPages[]::new);
        private long rows;
        private long bytes;

        void add(byte[] json, int lineBytes) throws IOException {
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
                columns.get(last).write(unfit.array(), 0, unfit.size(), writers[last]);
                anyUnfit = true;
            }
            for (ParquetPages writer : writers) {
                writer.endRow();
            }
            rows++;
            bytes += lineBytes;
        }

        void writeTo(ParquetFileWriter target) throws IOException {
            target.startBlock(rows);
            for (ParquetPages writer : writers) {
                writer.finish();
            }
            compressor.drain();
            pages.flushToFileWriter(target);
            target.endBlock();
        }
    }
}
