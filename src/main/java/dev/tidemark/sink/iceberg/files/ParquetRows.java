package dev.tidemark.sink.iceberg.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueReader;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/** Reads Parquet files by field ids, as Iceberg's internal values: a date is a number of days, a time of microseconds. */
final class ParquetRows {
    private ParquetRows() {}

    /** Gives each row with its position in the file. */
    static void read(FileIO io, String location, long length, Schema columns, ObjIntConsumer<StructLike> reader) {
        ParquetReadOptions options = ParquetReadOptions.builder(new PlainParquetConfiguration())
                .withCodecFactory(new PageCodecs())
                .build();
        try (ParquetFileReader file = ParquetFileReader.open(new Input(io.newInputFile(location, length)), options)) {
            MessageType stored = file.getFileMetaData().getSchema();
            if (!ParquetSchemaUtil.hasIds(stored)) {
                throw LiveFile.unreadable("a Parquet file without field ids");
            }
            file.setRequestedSchema(ParquetSchemaUtil.pruneColumns(stored, columns));
            ParquetValueReader<StructLike> model = InternalReader.create(columns, stored);
            int position = 0;
            for (PageReadStore pages = file.readNextRowGroup(); pages != null; pages = file.readNextRowGroup()) {
                model.setPageSource(pages);
                for (long left = pages.getRowCount(); left > 0; left--) {
                    reader.accept(model.read(null), position++);
                }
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
