package dev.tidemark.source.odp;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.IvParameterSpec;

/**
 * Temporary disk for rows that are not masked yet. Its key exists only in this object, and on POSIX systems the file
 * has no name, so not even a crash leaves anything behind.
 */
final class ScratchFile implements Closeable {
    private static final int BLOCK_BYTES = 16;

    private final FileChannel channel;
    private final SecretKey key;
    private final Cipher writing;

    ScratchFile() throws IOException {
        try {
            key = KeyGenerator.getInstance("AES").generateKey();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        writing = cipherAt(0);
        channel = FileChannel.open(
                Files.createTempFile("tidemark-odp", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    long size() throws IOException {
        return channel.position();
    }

    /** Appends to the file. Give it large pieces. */
    OutputStream output() {
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] plain, int offset, int length) throws IOException {
                ByteBuffer sealed = ByteBuffer.wrap(writing.update(plain, offset, length));
                while (sealed.hasRemaining()) {
                    channel.write(sealed);
                }
            }
        };
    }

    /** Reads from a position on. Several may be open at once. */
    InputStream inputFrom(long start) {
        Cipher reading = cipherAt(start);
        return new InputStream() {
            private long position = start;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = channel.read(ByteBuffer.wrap(into, offset, length), position);
                if (count > 0) {
                    position += count;
                    System.arraycopy(reading.update(into, offset, count), 0, into, offset, count);
                }
                return count;
            }
        };
    }

    /** In counter mode the same operation encrypts and decrypts, and it can start at any byte. */
    private Cipher cipherAt(long position) {
        try {
            byte[] counter = ByteBuffer.allocate(BLOCK_BYTES)
                    .putLong(Long.BYTES, position / BLOCK_BYTES)
                    .array();
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter));
            cipher.update(new byte[(int) (position % BLOCK_BYTES)]);
            return cipher;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
