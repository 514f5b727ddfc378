package dev.tidemark.sink.iceberg.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes rows into a table's partitions, in any order and in bounded memory. Rows of partitions that find no open file
 * are set aside in a few scratch files, each of which is then written in the same way.
 */
public final class DataFileWriter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DataFileWriter.class);
    private static final int OPEN_PARTITIONS = 32;
    private static final int SCRATCH_FILES = 16;
    private static final long BUFFER_BYTES = 24L * 1024 * 1024;
    private static final long DEFAULT_FILE_BYTES = 128L * 1024 * 1024;

    private final Table table;
    private final Consumer<DataFile> written;
    private final int depth;
    private final Schema schema;
    private final PartitionKey partition;
    private final long fileBytes;
    private final long bufferBytes;

    /** The keys are partitions, or the numbers of scratch files. */
    private final Map<Object, ParquetAppender> open = new HashMap<>();

    private final Set<PartitionKey> admitted = new HashSet<>();
    private final Map<Integer, List<ParquetAppender>> setAside = new HashMap<>();
    private long buffered;

    DataFileWriter(Table table, Consumer<DataFile> written) {
        this(table, written, 0);
    }

    private DataFileWriter(Table table, Consumer<DataFile> written, int depth) {
        this.table = table;
        this.written = written;
        this.depth = depth;
        schema = table.schema();
        partition = new PartitionKey(table.spec(), schema);
        fileBytes = targetBytes(table);
        long rowGroupBytes = PropertyUtil.propertyAsLong(
                table.properties(), TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, BUFFER_BYTES);
        bufferBytes = Math.min(BUFFER_BYTES, Math.min(rowGroupBytes, fileBytes));
    }

    static long targetBytes(Table table) {
        return PropertyUtil.propertyAsLong(
                table.properties(), TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, DEFAULT_FILE_BYTES);
    }

    void write(StructLike row) {
        try {
            partition.partition(row);
            Object slot = slot();
            ParquetAppender file = open.get(slot);
            if (file == null) {
                file = new ParquetAppender(table.io(), OwnFiles.newDataLocation(table), schema);
                open.put(slot instanceof PartitionKey ? partition.copy() : slot, file);
            }
            long bytes = sizeOf(row);
            file.add(row, bytes);
            buffered += bytes;
            if (file.isFull(fileBytes)) {
                finish(slot);
            } else if (buffered >= bufferBytes) {
                ParquetAppender largest =
                        Collections.max(open.values(), Comparator.comparingLong(ParquetAppender::bufferedBytes));
                buffered -= largest.bufferedBytes();
                largest.flushRowGroup();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Completes all files. More rows may follow. */
    void flush() {
        try {
            for (Object slot : List.copyOf(open.keySet())) {
                finish(slot);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (List<ParquetAppender> files : setAside.values()) {
            try (DataFileWriter next = new DataFileWriter(table, written, depth + 1)) {
                for (ParquetAppender file : files) {
                    ParquetRows.read(
                            table.io(), file.location(), file.length(), schema, (row, position) -> next.write(row));
                    table.io().deleteFile(file.location());
                }
                next.flush();
            }
        }
        setAside.clear();
        admitted.clear();
    }

    /** Gives up the files that are not complete. */
    @Override
    public void close() {
        for (ParquetAppender file : open.values()) {
            try {
                file.close();
            } catch (IOException | RuntimeException e) {
                LOG.debug("Could not close an abandoned file: {}", e.getClass().getName());
            }
        }
    }

    private Object slot() {
        if (admitted.contains(partition) || (admitted.size() < OPEN_PARTITIONS && admitted.add(partition.copy()))) {
            return partition;
        }
        // Each depth must spread the partitions differently.
        return new SplittableRandom(31L * partition.hashCode() + depth).nextInt(SCRATCH_FILES);
    }

    private void finish(Object slot) throws IOException {
        ParquetAppender file = Objects.requireNonNull(open.get(slot));
        buffered -= file.bufferedBytes();
        Metrics metrics = file.finish(MetricsConfig.forTable(table));
        open.remove(slot);
        if (slot instanceof PartitionKey key) {
            written.accept(DataFiles.builder(table.spec())
                    .withPath(file.location())
                    .withFormat(FileFormat.PARQUET)
                    .withPartition(key)
                    .withFileSizeInBytes(file.length())
                    .withMetrics(metrics)
                    .withSplitOffsets(file.splitOffsets())
                    .build());
        } else {
            setAside.computeIfAbsent((Integer) slot, any -> new ArrayList<>()).add(file);
        }
    }

    /** Roughly what the row takes uncompressed. */
    public static long sizeOf(StructLike row) {
        long bytes = 0;
        for (int at = 0; at < row.size(); at++) {
            bytes += sizeOfValue(row.get(at, Object.class));
        }
        return bytes;
    }

    private static long sizeOfValue(@Nullable Object value) {
        if (value instanceof Utf8 text) {
            return (long) Integer.BYTES + text.getByteLength();
        }
        if (value instanceof String text) {
            return (long) Integer.BYTES + text.length();
        }
        if (value instanceof ByteBuffer binary) {
            return (long) Integer.BYTES + binary.remaining();
        }
        // Testing a class is much cheaper than testing an interface, and most values are numbers.
        if (!(value instanceof Number) && value instanceof List<?> list) {
            return list.stream().mapToLong(DataFileWriter::sizeOfValue).sum();
        }
        return Long.BYTES;
    }
}
