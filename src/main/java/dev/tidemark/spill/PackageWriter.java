package dev.tidemark.spill;

import dev.tidemark.rows.LargeRows;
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
    private final FreshFrames fresh;
    private final Consumer<SpillPackage> publisher;
    private final List<StoredFrame> held = new ArrayList<>();
    private final CRC32C checksum = new CRC32C();
    private byte[] scratch = new byte[0];

    PackageWriter(SpillPackage draft, Keyring keyring, FrameTable frames, FreshFrames fresh, Consumer<SpillPackage> publisher) {
        this.draft = draft;
        this.keyring = keyring;
        this.frames = frames;
        this.fresh = fresh;
        this.publisher = publisher;
    }

    /** May keep {@code lines}. */
    public void add(byte[] lines, int length, int rows) {
        byte[] zstd = compress(lines, length);
        byte[] place = draft.placeOf(draft.storedBytes(), rows, length);
        String keyId = draft.keyId();
        byte[] data = keyId == null ? zstd : keyring.seal(keyId, place, zstd, zstd.length);
        StoredFrame frame = new StoredFrame(draft.storedBytes(), rows, length, StoredFrame.checksum(place, data), data);
        held.add(frame);
        if (length <= LargeRows.THRESHOLD) {
            fresh.offer(draft, frame.start(), new FreshFrames.Fresh(new Frame(rows, length, zstd, lines), data.length));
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

    private byte[] compress(byte[] lines, int length) {
        int bound = Math.toIntExact(Zstd.compressBound(length));
        byte[] room = scratch.length < bound ? new byte[bound + 1024] : scratch;
        if (length <= LargeRows.THRESHOLD) {
            scratch = room;
        }
        try (ZstdCompressCtx zstd = new ZstdCompressCtx()) {
            return Arrays.copyOf(room, zstd.setLevel(ZSTD_LEVEL).compressByteArray(room, 0, room.length, lines, 0, length));
        }
    }
}
