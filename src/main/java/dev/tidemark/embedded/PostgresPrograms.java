package dev.tidemark.embedded;

import io.zonky.test.db.postgres.util.LinuxUtils;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.util.DigestUtils;
import org.springframework.util.FileSystemUtils;

/**
 * PostgreSQL's programs, unpacked from the class path. The library that brings them has a launcher too, but one for
 * tests: it cannot stop a server that outlived us, and takes any server on its port for its own.
 */
final class PostgresPrograms {
    private static final int LOG_LINES_SHOWN = 12;

    private final DataFolder folder;
    private final Path bin;

    private PostgresPrograms(DataFolder folder, Path bin) {
        this.folder = folder;
        this.bin = bin;
    }

    static PostgresPrograms in(DataFolder folder) throws IOException {
        byte[] archive = PostgresPlatform.ofThisMachine().archive();
        Path home = folder.programs().resolve(DigestUtils.md5DigestAsHex(archive));
        if (Files.notExists(home)) {
            Path draft = DataFolder.keepPrivate(folder.programs()).resolve("new");
            FileSystemUtils.deleteRecursively(draft);
            unpack(archive, draft);
            Files.move(draft, home, StandardCopyOption.ATOMIC_MOVE);
        }
        return new PostgresPrograms(folder, home.resolve("bin"));
    }

    /** Whether the process runs a program of this folder, of whichever version. */
    boolean isRunning(long pid) {
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().command())
                .filter(command -> command.startsWith(folder.programs() + File.separator))
                .isPresent();
    }

    /** Runs a program to its end. Its output, and that of a server which it starts, goes to the folder's log. */
    void run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        if (LinuxUtils.isUnshareAvailable()) {
            // PostgreSQL refuses to run as root. In a user namespace of its own it is not, and keeps our files.
            command.addAll(List.of("unshare", "-U"));
        }
        command.add(bin.resolve(program).toString());
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.log().toFile()));
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().put("LC_ALL", "C");
        if (builder.start().onExit().join().exitValue() != 0) {
            throw new FailureAnalyzedException(
                    "The built-in PostgreSQL failed in " + program + ". " + folder.log() + " ends:\n\n" + endOfLog(),
                    "Remove the cause, or set spring.datasource.url to a PostgreSQL server of your own.");
        }
    }

    private String endOfLog() throws IOException {
        List<String> lines = new String(Files.readAllBytes(folder.log()), StandardCharsets.UTF_8)
                .lines()
                .toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
    }

    private static void unpack(byte[] archive, Path target) throws IOException {
        try (var tar = new TarArchiveInputStream(new XZCompressorInputStream(new ByteArrayInputStream(archive)))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                Path file = entry.resolveIn(target);
                Files.createDirectories(entry.isDirectory() ? file : Objects.requireNonNull(file.getParent()));
                if (entry.isSymbolicLink()) {
                    Files.createSymbolicLink(file, Path.of(entry.getLinkName()));
                } else if (entry.isLink()) {
                    Files.createLink(file, target.resolve(entry.getLinkName()));
                } else if (!entry.isDirectory()) {
                    Files.copy(tar, file);
                    file.toFile().setExecutable(file.startsWith(target.resolve("bin")));
                }
            }
        }
    }
}
