package dev.tidemark.sink.iceberg.lake;

import dev.tidemark.sink.iceberg.files.OwnFiles;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** A folder as Iceberg's storage. Iceberg's own way to a folder needs Hadoop, and does not wait for the disk. */
final class LocalFileIO implements SupportsPrefixOperations {
    private static final long serialVersionUID = 1L;
    private static final int BUFFER_BYTES = 64 * 1024;

    /** Iceberg takes a location literally, with no percent escapes. */
    static Path path(String location) {
        return Path.of(location.replaceFirst("^file:(//)?(/(?=[A-Za-z]:))?", ""));
    }

    @Override
    public InputFile newInputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public void deleteFile(String location) {
        try {
            Files.deleteIfExists(path(location));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The prefix is a folder, with its last slash. */
    @Override
    public Iterable<FileInfo> listPrefix(String prefix) {
        List<FileInfo> found = new ArrayList<>();
        for (File file : Objects.requireNonNullElse(path(prefix).toFile().listFiles(), new File[0])) {
            if (file.isDirectory()) {
                listPrefix(prefix + file.getName() + "/").forEach(found::add);
            } else {
                found.add(new FileInfo(prefix + file.getName(), file.length(), file.lastModified()));
            }
        }
        return found;
    }

    @Override
    public void deletePrefix(String prefix) {
        listPrefix(prefix).forEach(file -> deleteFile(file.location()));
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    private record LocalFile(String location) implements InputFile, OutputFile {
        @Override
        public long getLength() {
            return path(location).toFile().length();
        }

        @Override
        public SeekableInputStream newStream() {
            return org.apache.iceberg.Files.localInput(path(location).toFile()).newStream();
        }

        @Override
        public boolean exists() {
            return Files.exists(path(location));
        }

        @Override
        public InputFile toInputFile() {
            return this;
        }

        @Override
        public PositionOutputStream create() {
            if (exists()) {
                throw new AlreadyExistsException("%s exists", location);
            }
            return createOrOverwrite();
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            try {
                return new DurableOutput(path(location));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** As in a bucket, the file appears whole when it is closed, and then survives a loss of power. */
    private static final class DurableOutput extends PositionOutputStream {
        private final Path target;
        private final Path partial;
        private final FileOutputStream file;
        private final OutputStream out;
        private long position;
        private boolean closed;

        DurableOutput(Path target) throws IOException {
            this.target = target;
            partial = target.resolveSibling(OwnFiles.name(UUID.randomUUID() + ".partial"));
            createFolder(Objects.requireNonNull(target.getParent()));
            file = new FileOutputStream(partial.toFile());
            out = new BufferedOutputStream(file, BUFFER_BYTES);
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
            if (!closed) {
                closed = true;
                try (file) {
                    out.flush();
                    file.getFD().sync();
                }
                Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
                syncParent(target);
            }
        }

        private static void createFolder(Path folder) throws IOException {
            if (!Files.isDirectory(folder)) {
                createFolder(Objects.requireNonNull(folder.getParent()));
                Files.createDirectories(folder);
                syncParent(folder);
            }
        }

        private static void syncParent(Path entry) throws IOException {
            // Windows cannot open a folder.
            if (File.separatorChar == '/') {
                try (FileChannel folder = FileChannel.open(Objects.requireNonNull(entry.getParent()))) {
                    folder.force(true);
                }
            }
        }
    }
}
