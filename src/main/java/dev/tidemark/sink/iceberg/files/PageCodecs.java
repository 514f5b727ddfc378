package dev.tidemark.sink.iceberg.files;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.tidemark.format.ZstdPages;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** Unpacks the pages that Tidemark and other engines write. The Parquet library's own codecs need Hadoop. */
final class PageCodecs implements CompressionCodecFactory {
    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
        return new ZstdPages();
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
        return new BytesInputDecompressor() {
            @Override
            public BytesInput decompress(BytesInput page, int size) throws IOException {
                return BytesInput.from(unpack(codec, page.toInputStream(), size));
            }

            @Override
            public void decompress(ByteBuffer page, int packedSize, ByteBuffer out, int size) throws IOException {
                out.put(unpack(
                        codec, BytesInput.from(page.slice().limit(packedSize)).toInputStream(), size));
            }

            @Override
            public void release() {}
        };
    }

    @Override
    public void release() {}

    private static byte[] unpack(CompressionCodecName codec, InputStream packed, int size) throws IOException {
        try (InputStream plain = switch (codec) {
            case UNCOMPRESSED -> packed;
            case ZSTD -> new ZstdInputStreamNoFinalizer(packed);
            case GZIP -> new GZIPInputStream(packed);
            case SNAPPY -> new ByteArrayInputStream(Snappy.uncompress(packed.readAllBytes()));
            default -> throw LiveFile.unreadable("a file that is compressed with " + codec);
        }) {
            byte[] page = new byte[size];
            new DataInputStream(plain).readFully(page);
            return page;
        }
    }
}
