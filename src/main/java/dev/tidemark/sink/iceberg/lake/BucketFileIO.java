package dev.tidemark.sink.iceberg.lake;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.springframework.util.function.SingletonSupplier;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** An S3 bucket as Iceberg's storage. Iceberg's own needs Hadoop and the SDKs of further services. */
final class BucketFileIO implements SupportsPrefixOperations {
    private static final long serialVersionUID = 1L;
    private static final int BLOCK_BYTES = 1024 * 1024;
    private static final int BUFFER_BYTES = 64 * 1024;

    private final transient Supplier<S3Client> s3;
    private transient volatile boolean used;

    /** @param client is first asked for when it is needed, and may fail then */
    BucketFileIO(Supplier<S3Client> client) {
        s3 = SingletonSupplier.of(() -> {
            S3Client made = client.get();
            used = true;
            return made;
        });
    }

    @Override
    public InputFile newInputFile(String location) {
        return new StoredObject(location, -1);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return new StoredObject(location, length);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new StoredObject(location, -1);
    }

    @Override
    public void deleteFile(String location) {
        s3.get().deleteObject(request -> request.bucket(bucket(location)).key(key(location)));
    }

    @Override
    public Iterable<FileInfo> listPrefix(String prefix) {
        String root = prefix.substring(0, prefix.length() - key(prefix).length());
        return () ->
                s3
                        .get()
                        .listObjectsV2Paginator(
                                request -> request.bucket(bucket(prefix)).prefix(key(prefix)))
                        .contents()
                        .stream()
                        .map(object -> new FileInfo(
                                root + object.key(),
                                object.size(),
                                object.lastModified().toEpochMilli()))
                        .iterator();
    }

    @Override
    public void deletePrefix(String prefix) {
        listPrefix(prefix).forEach(file -> deleteFile(file.location()));
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    @Override
    public void close() {
        if (used) {
            s3.get().close();
        }
    }

    /** The HTTP client takes an answer that breaks off for one that has ended. */
    private static ResponseBytes<GetObjectResponse> whole(GetObjectResponse response, InputStream body) {
        try {
            byte[] bytes = body.readAllBytes();
            if (response.contentLength() != null && bytes.length < response.contentLength()) {
                throw new EOFException();
            }
            return ResponseBytes.fromByteArrayUnsafe(response, bytes);
        } catch (IOException e) {
            throw RetryableException.create("The answer broke off", e);
        }
    }

    private static String bucket(String location) {
        return location.split("/", 4)[2];
    }

    private static String key(String location) {
        return location.split("/", 4)[3];
    }

    private final class StoredObject implements InputFile, OutputFile {
        private final String location;

        /** Negative while it is unknown. */
        private long length;

        StoredObject(String location, long length) {
            this.location = location;
            this.length = length;
        }

        @Override
        public String location() {
            return location;
        }

        @Override
        public long getLength() {
            if (length < 0 && !exists()) {
                throw missing();
            }
            return length;
        }

        @Override
        public boolean exists() {
            try {
                length = s3.get()
                        .headObject(request -> request.bucket(bucket(location)).key(key(location)))
                        .contentLength();
                return true;
            } catch (NoSuchKeyException absent) {
                return false;
            }
        }

        @Override
        public SeekableInputStream newStream() {
            return new Download(this);
        }

        /** Iceberg gives each new file a random name, so there is none to overwrite. */
        @Override
        public PositionOutputStream create() {
            return createOrOverwrite();
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            try {
                return new Upload(location);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public InputFile toInputFile() {
            return this;
        }

        /** One request, which the SDK repeats if it breaks off. Its answer tells the object's length too. */
        ByteBuffer fetch(long from, int count) {
            try {
                ResponseBytes<GetObjectResponse> part = s3.get()
                        .getObject(
                                request -> request.bucket(bucket(location))
                                        .key(key(location))
                                        .range("bytes=" + from + "-" + (from + count - 1)),
                                BucketFileIO::whole);
                String range = part.response().contentRange();
                if (range == null) {
                    // A server may answer with the whole object.
                    length = part.asByteBuffer().remaining();
                    return part.asByteBuffer().position(Math.toIntExact(from)).slice();
                }
                length = Long.parseLong(range.substring(range.indexOf('/') + 1));
                return part.asByteBuffer();
            } catch (NoSuchKeyException absent) {
                throw missing();
            }
        }

        private NotFoundException missing() {
            return new NotFoundException("%s does not exist", location);
        }
    }

    private static final class Download extends SeekableInputStream {
        private final StoredObject object;
        private ByteBuffer block = ByteBuffer.allocate(0);
        private long blockStart;
        private long position;

        Download(StoredObject object) {
            this.object = object;
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void seek(long to) {
            position = to;
        }

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] bytes, int offset, int wanted) {
            if (wanted == 0) {
                return 0;
            }
            if (object.length >= 0 && position >= object.length) {
                return -1;
            }
            if (position < blockStart || position >= blockStart + block.limit()) {
                // A small file comes whole, since its footer is read first and its start next.
                long from = object.length >= 0 && object.length <= BLOCK_BYTES ? 0 : position;
                block = object.fetch(from, Math.max(wanted, BLOCK_BYTES));
                blockStart = from;
            }
            int at = (int) (position - blockStart);
            int count = Math.min(wanted, block.limit() - at);
            if (count <= 0) {
                // The object is shorter than its manifest says.
                return -1;
            }
            block.get(at, bytes, offset, count);
            position += count;
            return count;
        }
    }

    /** Collects the object in a scratch file, and sends it when it is closed. */
    private final class Upload extends PositionOutputStream {
        private final String location;
        private final FileChannel file;
        private final OutputStream out;
        private long position;

        Upload(String location) throws IOException {
            this.location = location;
            file = ScratchFiles.open();
            out = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int one) throws IOException {
            out.write(one);
            position++;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
            position += length;
        }

        @Override
        public void close() throws IOException {
            if (file.isOpen()) {
                try (file) {
                    out.flush();
                    s3.get()
                            .putObject(
                                    request -> request.bucket(bucket(location)).key(key(location)),
                                    RequestBody.fromContentProvider(
                                            this::fromStart, position, "application/octet-stream"));
                }
            }
        }

        private InputStream fromStart() {
            try {
                return CloseShieldInputStream.wrap(Channels.newInputStream(file.position(0)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
