package dev.tidemark.format;

import dev.tidemark.rows.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Compresses Parquet's pages. The library's own codecs need Hadoop. */
public final class ZstdPages implements BytesInputCompressor {
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
        byte[] plain = bytesOf(page);
        return BytesInput.from(Compression.compress(plain, plain.length));
    }

    static byte[] bytesOf(BytesInput page) throws IOException {
        ByteArrayOutputStream plain = new ByteArrayOutputStream(Math.toIntExact(page.size()));
        page.writeAllTo(plain);
        return plain.toByteArray();
    }

    @Override
    public CompressionCodecName getCodecName() {
        return CompressionCodecName.ZSTD;
    }

    @Override
    public void release() {}
}
