package dev.tidemark.sink.iceberg.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueReader;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/** Reads Parquet files by field ids, as Iceberg's internal values: a date is a number of days, a time of microseconds. */
final class ParquetRows {
    private ParquetRows() {}

    /** Gives each row with its position in the file. */
    static void read(FileIO io, String location, long length, Schema columns, ObjIntConsumer<StructLike> reader) {
        read(io.newInputFile(location, length), columns, group -> true, reader);
    }

    /** @param wanted gets a footer with one row group, and says whether to read that */
    static void read(
            org.apache.iceberg.io.InputFile input,
            Schema columns,
            Predicate<ParquetMetadata> wanted,
            ObjIntConsumer<StructLike> reader) {
        ParquetReadOptions options = ParquetReadOptions.builder(new PlainParquetConfiguration())
                .withCodecFactory(new PageCodecs())
                .build();
        try (ParquetFileReader file = ParquetFileReader.open(new Input(input), options)) {
            MessageType stored = file.getFileMetaData().getSchema();
            if (!ParquetSchemaUtil.hasIds(stored)) {
                throw LiveFile.unreadable("a Parquet file without field ids");
            }
            file.setRequestedSchema(ParquetSchemaUtil.pruneColumns(stored, columns));
            ParquetValueReader<StructLike> model = InternalReader.create(columns, stored);
            List<BlockMetaData> groups = file.getRowGroups();
            int position = 0;
            for (int at = 0; at < groups.size(); at++) {
                int end = Math.toIntExact(position + groups.get(at).getRowCount());
                if (end > position
                        && wanted.test(new ParquetMetadata(file.getFileMetaData(), groups.subList(at, at + 1)))) {
                    model.setPageSource(file.readRowGroup(at));
                    while (position < end) {
                        reader.accept(model.read(null), position++);
                    }
                }
                position = end;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private record Input(org.apache.iceberg.io.InputFile file) implements InputFile {
        @Override
        public long getLength() {
            return file.getLength();
        }

        @Override
        public SeekableInputStream newStream() {
            org.apache.iceberg.io.SeekableInputStream in = file.newStream();
            return new DelegatingSeekableInputStream(in) {
                @Override
                public long getPos() throws IOException {
                    return in.getPos();
                }

                @Override
                public void seek(long position) throws IOException {
                    in.seek(position);
                }
            };
        }
    }
}
