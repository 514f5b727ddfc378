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
    static final int FORMAT_VERSION = 1;

    @Embeddable
    record Key(long runId, int number) implements Serializable {}

    @EmbeddedId
    private Key id;

    private int attempt;
    private int formatVersion = FORMAT_VERSION;
    private @Nullable String keyId;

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

    void grow(StoredFrame frame, int checksumSoFar) {
        rows += frame.rows();
        bytes += frame.bytes();
        storedBytes += frame.data().length;
        checksum = checksumSoFar;
    }

    /** What a frame's checksum and encryption cover besides its data. */
    byte[] placeOf(long start, int frameRows, int frameBytes) {
        return (id.runId() + ":" + id.number() + ":" + start + ":" + frameRows + ":" + frameBytes + ":"
                        + Objects.requireNonNullElse(keyId, ""))
                .getBytes(StandardCharsets.UTF_8);
    }

    void requireKnownFormat() {
        if (formatVersion != FORMAT_VERSION) {
            throw ProblemCode.SPILL_UNREADABLE.because("Package " + id.number() + " has format version " + formatVersion
                    + ", and this release reads version " + FORMAT_VERSION + ". Upgrade Tidemark.");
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
