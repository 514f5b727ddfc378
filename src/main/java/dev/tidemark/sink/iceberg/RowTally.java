package dev.tidemark.sink.iceberg;

import dev.tidemark.sink.RowDifferences;
import dev.tidemark.sink.iceberg.lake.ScratchFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Counts how two sets of rows differ, in any order and in bounded memory. The hashes of each row's key and content go to
 * scratch files, and a share of the keys at a time is read back.
 */
final class RowTally implements Closeable {
    static final int SOURCE = 1;
    static final int TARGET = -1;

    private static final int ENTRIES_AT_ONCE = 200_000;
    private static final int ENTRY_BYTES = 2 * Long.BYTES + 1;
    private static final int MOST_FILES = 128;

    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private final ByteBuffer number = ByteBuffer.allocate(Integer.BYTES);
    private final List<FileChannel> files = new ArrayList<>();
    private final List<DataOutputStream> outputs = new ArrayList<>();

    private record Hashes(long key, long content) {}

    /** @param rows about how many either side has */
    RowTally(long rows) throws IOException {
        try {
            while (files.size() < Math.min(MOST_FILES, 1 + 2 * rows / ENTRIES_AT_ONCE)) {
                FileChannel file = ScratchFiles.open();
                files.add(file);
                outputs.add(new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file))));
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** Takes the values that a {@link RowIdentity} gives. */
    void add(Object key, Object content, int side) {
        long keyHash = hash(key);
        DataOutputStream out = outputs.get(Math.floorMod(keyHash, outputs.size()));
        try {
            out.writeLong(keyHash);
            out.writeLong(hash(content));
            out.writeByte(side);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    RowDifferences differences() throws IOException {
        for (DataOutputStream out : outputs) {
            out.flush();
        }
        long missing = 0;
        long extra = 0;
        long different = 0;
        for (FileChannel file : files) {
            long shares = 1 + file.size() / ENTRY_BYTES / ENTRIES_AT_ONCE;
            for (long share = 0; share < shares; share++) {
                Set<Long> onlyInSource = new HashSet<>();
                Set<Long> onlyInTarget = new HashSet<>();
                for (Map.Entry<Hashes, Long> row : surplus(file, share, shares).entrySet()) {
                    missing += Math.max(row.getValue(), 0);
                    extra += Math.max(-row.getValue(), 0);
                    (row.getValue() > 0 ? onlyInSource : onlyInTarget)
                            .add(row.getKey().key());
                }
                onlyInSource.retainAll(onlyInTarget);
                different += onlyInSource.size();
            }
        }
        return new RowDifferences(missing - different, extra - different, different);
    }

    @Override
    public void close() {
        files.forEach(IOUtils::closeQuietly);
    }

    /** How many times more the source has each row than the target, unless that is 0. */
    private static Map<Hashes, Long> surplus(FileChannel file, long share, long shares) throws IOException {
        Map<Hashes, Long> surplus = new HashMap<>();
        DataInputStream in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
        for (long left = file.size() / ENTRY_BYTES; left > 0; left--) {
            Hashes row = new Hashes(in.readLong(), in.readLong());
            long side = in.readByte();
            if ((row.key() >>> Integer.SIZE) % shares == share) {
                surplus.merge(row, side, (seen, more) -> seen + more == 0 ? null : seen + more);
            }
        }
        return surplus;
    }

    private long hash(Object value) {
        feed(value);
        return ByteBuffer.wrap(digest.digest()).getLong();
    }

    /** Each value comes with its class and length, so that no two rows give the same bytes. */
    private void feed(@Nullable Object value) {
        if (value instanceof List<?> list) {
            announce('[', list.size());
            list.forEach(this::feed);
        } else if (value instanceof ByteBuffer binary) {
            announce('b', binary.remaining());
            digest.update(binary.duplicate());
        } else {
            byte[] text = String.valueOf(value).getBytes(StandardCharsets.UTF_8);
            announce(value instanceof String ? '"' : 'v', text.length);
            digest.update(text);
        }
    }

    private void announce(char kind, int length) {
        digest.update((byte) kind);
        digest.update(number.putInt(0, length).array());
    }
}
