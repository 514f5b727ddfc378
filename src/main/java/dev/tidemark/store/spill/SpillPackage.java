package dev.tidemark.store.spill;

import dev.tidemark.problem.ProblemCode;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Objects;
import org.hibernate.annotations.Immutable;
import org.jspecify.annotations.Nullable;

/** The row that makes a package exist. */
@Entity
@Immutable
class SpillPackage {
    private static final int FORMAT_VERSION = 1;

    /** A release without splits would find another package's frames, and resume behind one split's checkpoint. */
    private static final int FORMAT_VERSION_WITH_SPLITS = 2;

    @Embeddable
    record Key(long runId, int number) implements Serializable {}

    @EmbeddedId
    private Key id;

    private int attempt;
    private int formatVersion = FORMAT_VERSION;
    private @Nullable String keyId;
    private @Nullable Integer split;

    /** The number that its frames carry, where that is not its own. */
    private @Nullable Integer draft;

    @Column(name = "row_count")
    private int rows;

    private long bytes;
    private long storedBytes;
    private int checksum;

    protected SpillPackage() {}

    SpillPackage(Key id, int attempt, @Nullable String keyId) {
        this.id = id;
        this.attempt = attempt;
        this.keyId = keyId;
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
