package dev.tidemark.format;

import dev.tidemark.rows.RowSchema;
import java.io.IOException;
import java.io.OutputStream;

/** The formats in which a reader can ask for rows. */
public enum RowFormat {
    NDJSON("application/x-ndjson", "ndjson"),
    CSV("text/csv", "csv"),
    EXCEL("text/csv", "csv"),
    PARQUET("application/vnd.apache.parquet", "parquet");

    private final String mediaType;
    private final String extension;

    RowFormat(String mediaType, String extension) {
        this.mediaType = mediaType;
        this.extension = extension;
    }

    /** Without parameters. Text is always UTF-8. */
    public String mediaType() {
        return mediaType;
    }

    /** Without the dot. */
    public String extension() {
        return extension;
    }

    /** Writes nothing yet. */
    public RowWriter open(RowSchema schema, OutputStream out) {
        return switch (this) {
            case NDJSON -> new Unchanged(out);
            case CSV -> new CsvWriter(schema, out, false);
            case EXCEL -> new CsvWriter(schema, out, true);
            case PARQUET -> new ParquetWriter(schema, out);
        };
    }

    private record Unchanged(OutputStream out) implements RowWriter {

        @Override
        public void write(byte[] ndjson, int offset, int length) throws IOException {
            out.write(ndjson, offset, length);
        }

        @Override
        public void finish() {}

        @Override
        public void close() {}
    }
}
