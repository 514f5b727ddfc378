package dev.tidemark.embedded;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Objects;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** The folder of the built-in server, held by one service at a time and readable by its owner alone. */
final class DataFolder implements Closeable {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int PASSWORD_BYTES = 24;

    private final Path root;
    private final FileChannel lock;

    private DataFolder(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    /** The operating system releases the lock when its holder dies, however that happens. */
    static DataFolder lock(Path directory) throws IOException {
        Path root = Files.createDirectories(directory.toAbsolutePath()).toRealPath();
        FileChannel channel =
                FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (!tryLock(channel)) {
            channel.close();
            throw new FailureAnalyzedException(
                    "Another Tidemark is using the built-in database in " + root + ".",
                    "Stop it, or give this one another tidemark.embedded.directory."
                            + " Replicas share a PostgreSQL server of their own: set spring.datasource.url.");
        }
        return new DataFolder(root, channel);
    }

    /** Creates the folder if need be. A copy or a restore may have opened it to others, which PostgreSQL refuses. */
    static Path keepPrivate(Path folder) throws IOException {
        Files.createDirectories(folder);
        if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        }
        return folder;
    }

    Path cluster() {
        return root.resolve("postgres");
    }

    Path programs() {
        return root.resolve("programs");
    }

    Path log() {
        return root.resolve("postgres.log");
    }

    Path passwordFile(String role) {
        return root.resolve("passwords").resolve(role);
    }

    /** The role's password, made up and stored when it is first asked for. */
    String password(String role) throws IOException {
        Path file = passwordFile(role);
        Path draft = keepPrivate(Objects.requireNonNull(file.getParent())).resolve(role + ".new");
        if (Files.notExists(file)) {
            byte[] secret = new byte[PASSWORD_BYTES];
            RANDOM.nextBytes(secret);
            Files.writeString(
                    draft, HexFormat.of().formatHex(secret), StandardOpenOption.CREATE, StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        }
        return Files.readString(file).strip();
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisJvm) {
            return false;
        }
    }
}
