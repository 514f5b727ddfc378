package dev.tidemark.store.spill;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Builds one package frame by frame. Nobody sees it before {@link #publish} commits. */
public final class PackageWriter {
    private static final int MOST_BYTES_HELD = 2 << 20;

    private final SpillPackage draft;
    private final Keyring keyring;
    private final FrameTable frames;
    private final FreshFrames fresh;
    private final Quota quota;
    private final Consumer<SpillPackage> publisher;
    private final List<StoredFrame> held = new ArrayList<>();
    private final CRC32C checksum = new CRC32C();

    PackageWriter(
            SpillPackage draft,
            Keyring keyring,
            FrameTable frames,
            FreshFrames fresh,
            Quota quota,
            Consumer<SpillPackage> publisher) {
        this.quota = quota;
        this.draft = draft;
        this.keyring = keyring;
        this.frames = frames;
        this.fresh = fresh;
        this.publisher = publisher;
    }

    public void add(Frame made) {
        byte[] zstd = made.zstd();
        int rows = made.rows();
        int length = made.bytes();
        byte[] place = draft.placeOf(draft.storedBytes(), rows, length);
        String keyId = draft.keyId();
        byte[] data = keyId == null ? zstd : keyring.seal(keyId, place, zstd);
        StoredFrame frame = new StoredFrame(draft.storedBytes(), rows, length, StoredFrame.checksum(place, data), data);
        held.add(frame);
        fresh.offer(draft, frame.start(), new FreshFrames.Fresh(made, data.length));
        checksum.update(made.lines(), 0, length);
        draft.grow(frame, (int) checksum.getValue());
    }

    /** The size of the frames that are not stored or handed over yet. */
    public int heldBytes() {
        return held.isEmpty() ? 0 : (int) (draft.storedBytes() - held.get(0).start());
    }

    /** Whether to {@link #handOver}, so that memory does not grow with the package's size. */
    public boolean isHeavy() {
        return heldBytes() > MOST_BYTES_HELD;
    }

    /** Gives what stores the frames so far, in its caller's transaction. It may run while further frames are added. */
    public Runnable handOver() {
        List<StoredFrame> batch = List.copyOf(held);
        held.clear();
        return () -> frames.insert(draft, batch);
    }

    /** Stores the last frames, in the caller's transaction. */
    public void finish() {
        quota.take(draft.storedBytes());
        handOver().run();
    }

    /** Stores the package under its number, in the transaction of {@link #finish}. */
    public void publish(int number, @Nullable Split split) {
        draft.number(number, split == null ? null : split.number());
        publisher.accept(draft);
    }
}
