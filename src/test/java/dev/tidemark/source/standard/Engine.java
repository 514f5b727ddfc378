package dev.tidemark.source.standard;

import dev.tidemark.support.Unique;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;

/** The databases that the tests can start. */
enum Engine {
    SQLITE,
    H2,
    DERBY,
    FIREBIRD;

    /** A new, empty database. */
    TestJdbc create() {
        String name = Unique.name("db");
        return switch (this) {
            case SQLITE -> {
                TestJdbc file = new TestJdbc("jdbc:sqlite:" + Scratch.FOLDER.resolve(name), null, null);
                file.execute("PRAGMA journal_mode = WAL");
                yield file;
            }
            case H2 -> new TestJdbc("jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1", "sa", "secret");
            case DERBY -> {
                System.setProperty(
                        "derby.stream.error.file",
                        Scratch.FOLDER.resolve("derby.log").toString());
                yield new TestJdbc("jdbc:derby:memory:" + name + ";create=true", null, null);
            }
            case FIREBIRD -> TestFirebird.create(name);
        };
    }

    /** A folder that goes with the JVM. */
    static final class Scratch {
        static final Path FOLDER = create();

        private Scratch() {}

        private static Path create() {
            try {
                Path folder = Files.createTempDirectory("tidemark-jdbc");
                Runtime.getRuntime()
                        .addShutdownHook(new Thread(() -> FileSystemUtils.deleteRecursively(folder.toFile())));
                return folder;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
