package dev.tidemark.support;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The installed programs that tests need. A test whose program is missing is skipped, so that a JDK is enough to build.
 * With {@code -Dtidemark.test.strict=true} it fails instead.
 */
public final class Programs {
    private Programs() {}

    /** The program by any of its names. Without it, the calling test ends here. */
    public static Path require(String... names) {
        return find(names).orElseGet(() -> missing(String.join(" or ", names)));
    }

    /** Looks on the PATH, and where Debian puts servers. */
    public static Optional<Path> find(String... names) {
        String folders = System.getenv().getOrDefault("PATH", "") + File.pathSeparator + "/usr/sbin";
        return Stream.of(folders.split(File.pathSeparator))
                .flatMap(folder -> Stream.of(names)
                        .flatMap(name -> Stream.of(name, name + ".exe"))
                        .map(name -> new File(folder, name).toPath()))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** Ends the calling test because this machine lacks something. It never returns. */
    public static <T> T missing(String what) {
        if (Boolean.getBoolean("tidemark.test.strict")) {
            throw new AssertionError("This test needs " + what + ", and tidemark.test.strict forbids skipping it.");
        }
        String reason = "Skipping a test that needs " + what + ".";
        // Maven counts skipped tests but does not print their reasons.
        System.err.println(reason);
        return abort(reason);
    }
}
