package dev.tidemark.source.standard;

import dev.tidemark.problem.ProblemCode;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The JDBC drivers in the jars of one folder. They share a class loader, since a driver may be several jars. */
final class Drivers {
    private final Path folder;
    private final List<Driver> drivers = new ArrayList<>();
    private final List<String> broken = new ArrayList<>();

    Drivers(Path folder, ClassLoader parent) {
        this.folder = folder.toAbsolutePath().normalize();
        Iterator<Driver> found = ServiceLoader.load(Driver.class, new URLClassLoader(jars(), parent))
                .iterator();
        for (boolean more = true; more; ) {
            try {
                more = found.hasNext() && drivers.add(found.next());
            } catch (ServiceConfigurationError | LinkageError e) {
                // One jar for a newer Java must not hide the other drivers. The same error twice means no progress.
                more = !broken.contains(e.toString()) && broken.add(e.toString());
            }
        }
    }

    /** The error names only the URL's scheme, as the rest may hold a password. */
    Driver accepting(String connection, String scheme, String url) {
        return drivers.stream()
                .filter(driver -> accepts(driver, url))
                .findFirst()
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because("No JDBC driver takes tidemark.connections."
                        + connection + ".url, which starts with jdbc:" + scheme + ":. Put the driver's jars into "
                        + folder + " (tidemark.drivers), or correct the URL. Drivers for jdbc:postgresql:, jdbc:mysql:"
                        + " and jdbc:mariadb: are built in."
                        + (broken.isEmpty() ? "" : " These drivers could not be loaded: " + broken)));
    }

    private static boolean accepts(Driver driver, String url) {
        try {
            return driver.acceptsURL(url);
        } catch (SQLException e) {
            return false;
        }
    }

    private URL[] jars() {
        if (!Files.isDirectory(folder)) {
            return new URL[0];
        }
        try (Stream<Path> files = Files.list(folder)) {
            List<URL> jars = new ArrayList<>();
            for (Path file : files.sorted().toList()) {
                if (file.toString().toLowerCase(Locale.ROOT).endsWith(".jar")) {
                    jars.add(file.toUri().toURL());
                }
            }
            return jars.toArray(URL[]::new);
        } catch (IOException e) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "The folder " + folder + " (tidemark.drivers) cannot be read. Check its permissions.");
        }
    }
}
