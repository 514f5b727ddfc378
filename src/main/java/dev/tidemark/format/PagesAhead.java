package dev.tidemark.format;

import dev.tidemark.rows.Compression;
import dev.tidemark.rows.LargeRows;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * Compresses pages on other processors. The library asks for that only while it stores a page and waits for the answer,
 * so it is given each page once the answer is ready.
 */
final class PagesAhead implements BytesInputCompressor, AutoCloseable {
    private final ZstdPages direct = new ZstdPages();
    private final WorkAhead work = new WorkAhead();
    private byte @Nullable [] ready;

    /** Gives a page to a page writer that has this compressor. */
    interface PageStore {
        void accept(BytesInput page) throws IOException;
    }

    /** The page's buffers are free again when this returns. Pages are stored in the order of these calls. */
    void add(BytesInput page, PageStore store) throws IOException {
        if (page.size() > LargeRows.THRESHOLD) {
            drain();
            store.accept(page);
            return;
        }
        byte[] plain = ZstdPages.bytesOf(page);
        work.add(() -> Compression.compress(plain, plain.length), zstd -> {
            ready = zstd;
            store.accept(BytesInput.from(plain));
        });
    }

    void drain() throws IOException {
        work.drain();
    }

    @Override
    public BytesInput compress(BytesInput page) throws IOException {
        byte[] zstd = ready;
        ready = null;
        return zstd == null ? direct.compress(page) : BytesInput.from(zstd);
    }

    @Override
    public CompressionCodecName getCodecName() {
        return direct.getCodecName();
    }

    @Override
    public void release() {}

    @Override
    public void close() {
        work.close();
    }
}
