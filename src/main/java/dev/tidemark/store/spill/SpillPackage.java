package dev.tidemark.store.spill;

import dev.tidemark.problem.ProblemCode;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The row that makes a package exist. */
final class SpillPackage {
    /** In the order of {@link #of} and {@link #values}. */
    static final String COLUMNS =
            "run_id, number, attempt, key_id, format_version, split, draft, row_count, bytes, stored_bytes, checksum";

    private static final int FORMAT_VERSION = 1;

    /** A release without splits would find another package's frames, and resume behind one split's checkpoint. */
    private static final int FORMAT_VERSION_WITH_SPLITS = 2;

    record Key(long runId, int number) {}

    private Key id;
    private final int attempt;
    private int formatVersion = FORMAT_VERSION;
    private final @Nullable String keyId;
    private @Nullable Integer split;

    /** The number that its frames carry, where that is not its own. */
    private @Nullable Integer draft;

    private int rows;
    private long bytes;
    private long storedBytes;
    private int checksum;

    SpillPackage(Key id, int attempt, @Nullable String keyId) {
        this.id = id;
        this.attempt = attempt;
        this.keyId = keyId;
    }

    static SpillPackage of(ResultSet row) throws SQLException {
        SpillPackage stored = new SpillPackage(new Key(row.getLong(1), row.getInt(2)), row.getInt(3), row.getString(4));
        stored.formatVersion = row.getInt(5);
        stored.split = row.getObject(6, Integer.class);
        stored.draft = row.getObject(7, Integer.class);
        stored.rows = row.getInt(8);
        stored.bytes = row.getLong(9);
        stored.storedBytes = row.getLong(10);
        stored.checksum = row.getInt(11);
        return stored;
    }

    List<@Nullable Object> values() {
        return Arrays.asList(
                id.runId(),
                id.number(),
                attempt,
                keyId,
                formatVersion,
                split,
                draft,
                rows,
                bytes,
                storedBytes,
                checksum);
    }

    /** Gives a draft its place in the run. */
    void number(int number, @Nullable Integer ofSplit) {
        split = ofSplit;
        draft = number == id.number() ? null : id.number();
        id = new Key(id.runId(), number);
        formatVersion = split == null && draft == null ? FORMAT_VERSION : FORMAT_VERSION_WITH_SPLITS;
    }

    /** Where its frames are. */
    Key frames() {
        return draft == null ? id : new Key(id.runId(), draft);
    }

    void grow(StoredFrame frame, int checksumSoFar) {
        rows += frame.rows();
        bytes += frame.bytes();
        storedBytes += frame.data().length;
        checksum = checksumSoFar;
    }

    /** What a frame's checksum and encryption cover besides its data. */
    byte[] placeOf(long start, int frameRows, int frameBytes) {
        return (id.runId() + ":" + frames().number() + ":" + start + ":" + frameRows + ":" + frameBytes + ":"
                        + Objects.requireNonNullElse(keyId, ""))
                .getBytes(StandardCharsets.UTF_8);
    }

    void requireKnownFormat() {
        if (formatVersion != FORMAT_VERSION && formatVersion != FORMAT_VERSION_WITH_SPLITS) {
            throw ProblemCode.SPILL_UNREADABLE.because("Package " + id.number() + " has format version " + formatVersion
                    + ", and this release reads up to version " + FORMAT_VERSION_WITH_SPLITS + ". Upgrade Tidemark.");
        }
    }

    PackageInfo info() {
        return new PackageInfo(
                id.number(), rows, bytes, "crc32c:" + HexFormat.of().toHexDigits(checksum));
    }

    Key id() {
        return id;
    }

    int attempt() {
        return attempt;
    }

    @Nullable
    String keyId() {
        return keyId;
    }

    long storedBytes() {
        return storedBytes;
    }
}
