package dev.tidemark.spill;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** Builds one package frame by frame. Nobody sees it before {@link #publish} commits. */
public final class PackageWriter {
    private static final int ZSTD_LEVEL = 1;
    private static final int MOST_BYTES_HELD = 2 << 20;

    private final SpillPackage draft;
    private final Keyring keyring;
    private final FrameTable frames;
    private final Consumer<SpillPackage> publisher;
    private final List<StoredFrame> held = new ArrayList<>();
    private final CRC32C checksum = new CRC32C();
    private byte[] scratch = new byte[0];

    PackageWriter(SpillPackage draft, Keyring keyring, FrameTable frames, Consumer<SpillPackage> publisher) {
        this.draft = draft;
        this.keyring = keyring;
        this.frames = frames;
        this.publisher = publisher;
    }

    public void add(byte[] lines, int length, int rows) {
        int compressed = compress(lines, length);
        byte[] place = draft.placeOf(draft.storedBytes(), rows, length);
        String keyId = draft.keyId();
        byte[] data =
                keyId == null ? Arrays.copyOf(scratch, compressed) : keyring.seal(keyId, place, scratch, compressed);
        StoredFrame frame = new StoredFrame(draft.storedBytes(), rows, length, StoredFrame.checksum(place, data), data);
        held.add(frame);
        if (scratch.length > MOST_BYTES_HELD) {
            scratch = new byte[0];
        }
        checksum.update(lines, 0, length);
        draft.grow(frame, (int) checksum.getValue());
    }

    /** Whether to {@link #flush}, so that memory does not grow with the package's size. */
    public boolean isHeavy() {
        return !held.isEmpty() && draft.storedBytes() - held.get(0).start() > MOST_BYTES_HELD;
    }

    /** Stores the frames so far, in the caller's transaction. */
    public void flush() {
        frames.insert(draft, held);
        held.clear();
    }

    /** Stores the rest and the package, in the caller's transaction. */
    public void publish() {
        publisher.accept(draft);
        flush();
    }

    private int compress(byte[] lines, int length) {
        int bound = Math.toIntExact(Zstd.compressBound(length));
        if (scratch.length < bound) {
            scratch = new byte[bound + 1024];
        }
        try (ZstdCompressCtx zstd = new ZstdCompressCtx()) {
            return zstd.setLevel(ZSTD_LEVEL).compressByteArray(scratch, 0, scratch.length, lines, 0, length);
        }
    }
}
