package dev.tidemark.benchmark;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What scenarios work with: a scratch folder, a PostgreSQL server of its own, and the service in its own JVM. */
final class Lab implements AutoCloseable {
    /** 0 stands for any free port. */
    private static final AtomicInteger NEXT_PORT = new AtomicInteger();

    private final Options options;
    private final Path folder;
    private final Postgres postgres;
    private final Deque<AutoCloseable> borrowed = new ArrayDeque<>();
    private boolean closed;

    Lab(Options options) throws Exception {
        this.options = options;
        NEXT_PORT.set(options.firstPort());
        folder = Files.createTempDirectory("tidemark-benchmark");
        // Under root, database servers run as another user.
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
        postgres = new Postgres(Files.createDirectories(
                Objects.requireNonNullElse(options.keep(), folder).resolve("benchmark-postgres")));
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    static int freePort() throws IOException {
        int wanted = NEXT_PORT.getAndUpdate(port -> port == 0 ? 0 : port + 1);
        try (ServerSocket socket = new ServerSocket(wanted, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    long rows() {
        return options.rows();
    }

    int rounds() {
        return options.rounds();
    }

    /** An earlier jar to compare with, or null. */
    Path baseline() {
        return options.baseline();
    }

    /** {@code java -jar}, with no options but those of the command line. */
    Launch plainJar() {
        return Launch.jar(options.jar(), options.jvm());
    }

    /** Unpacks the jar and archives the classes of one start, as the Dockerfile does. */
    Launch asInImage() throws Exception {
        Path image = folder("image");
        Path jar = image.resolve("tidemark.jar");
        Command.run(
                Command.java(),
                "-Djarmode=tools",
                "-jar",
                options.jar().toString(),
                "extract",
                "--application-filename",
                "tidemark.jar",
                "--destination",
                image.toString());
        Path archive = image.resolve("classes.jsa");
        List<String> rehearsal =
                List.of("-XX:ArchiveClassesAtExit=" + archive, "-Xlog:cds=error", "-Dspring.context.exit=onRefresh");
        Command.run(Launch.jar(jar, rehearsal).command(image, database().settings("spring.datasource")));
        List<String> jvm = new ArrayList<>(List.of("-XX:MaxRAMPercentage=60", "-XX:SharedArchiveFile=" + archive));
        jvm.addAll(options.jvm());
        return Launch.jar(jar, jvm);
    }

    String describe() throws Exception {
        return String.format(
                Locale.ROOT,
                "%,d rows, medians of %d rounds. %d cores, Java %s, PostgreSQL %s.",
                rows(),
                rounds(),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("java.version"),
                postgres.version());
    }

    Path folder(String name) throws IOException {
        return Files.createDirectory(folder.resolve(name + "-" + System.nanoTime()));
    }

    synchronized <T extends AutoCloseable> T closeLater(T resource) {
        borrowed.push(resource);
        return resource;
    }

    Database database() throws Exception {
        return closeLater(postgres.create("template0"));
    }

    /** A fresh database with the table {@code orders} of {@code sql/orders.sql}. */
    Database orders(long rows) throws Exception {
        String template = "orders_" + rows;
        if (!postgres.has(template)) {
            Database made = postgres.create("template0");
            made.psql("-v", "rows=" + rows, "-f", "benchmark/sql/orders.sql");
            postgres.keep(made, template);
        }
        return closeLater(postgres.create(template));
    }

    /** The packaged jar with a heap of 256 MB and a fresh state database; {@code source} is its connection "shop". */
    Service service(Database source, String... settings) throws Exception {
        List<String> jvm = new ArrayList<>(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"));
        jvm.addAll(options.jvm());
        return service(Launch.jar(options.jar(), jvm), source, settings);
    }

    Service service(Launch launch, Database source, String... settings) throws Exception {
        List<String> all = new ArrayList<>(source.settings("tidemark.connections.shop"));
        all.addAll(database().settings("spring.datasource"));
        all.addAll(List.of(settings));
        return closeLater(new Service(launch, folder("service"), all));
    }

    /** A service with the entity "orders" on {@code source}, and "larger" on the same table in {@code larger}. */
    Service serviceOfTwo(Database source, Database larger, String delta) throws Exception {
        Service service =
                service(source, larger.settings("tidemark.connections.larger").toArray(String[]::new));
        service.entity("orders", "orders", delta);
        service.put("/entities/larger", "{\"connection\":\"larger\",\"table\":\"orders\",\"delta\":" + delta + "}");
        return service;
    }

    /** Runs the contenders in turn, round after round, and prints a table. Speeds are relative to the first one. */
    Results race(String title, Contender... contenders) throws Exception {
        List<Contender> wanted = Stream.of(contenders)
                .filter(contender -> options.skipped().stream().noneMatch(contender.name()::contains))
                .toList();
        if (wanted.isEmpty()) {
            return new Results(title, Map.of());
        }
        Results results = new Race(postgres, rounds()).run(title, wanted);
        if (options.results() != null) {
            results.appendTo(options.results());
        }
        return results;
    }

    synchronized void tidy() {
        while (!borrowed.isEmpty()) {
            try {
                borrowed.pop().close();
            } catch (Exception e) {
                System.err.println("Could not clean up: " + e);
            }
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        tidy();
        try {
            postgres.stop();
            Command.run("rm", "-rf", folder.toString());
        } catch (Exception e) {
            System.err.println("Could not remove " + folder + ": " + e);
        }
    }
}
