package dev.tidemark.support;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * The one PostgreSQL server of a test JVM: a container where Docker answers, else the embedded server. With
 * {@code -Dtidemark.test.postgres=host:port} it is a server of your own, whose superuser is {@link #USER} with
 * {@link #PASSWORD}.
 */
public final class TestPostgres {
    public static final String USER = "postgres";
    public static final String PASSWORD = "test-superuser-password";

    private static final Map<String, String> SETTINGS = Map.of(
            "fsync", "off",
            "full_page_writes", "off",
            "wal_level", "logical",
            "max_prepared_transactions", "20",
            "max_connections", "400",
            "timezone", "UTC",
            // Hashing passwords would take most of the time that a new connection needs.
            "scram_iterations", "1");

    private static final Deque<AutoCloseable> CLOSED_AT_EXIT = new ConcurrentLinkedDeque<>();
    private static final URI ADDRESS = URI.create("postgresql://" + start());

    static {
        // Every test that waits uses this server. A busy build machine must not fail one.
        Awaitility.setDefaultTimeout(Duration.ofMinutes(2));
        Awaitility.setDefaultPollInterval(Duration.ofMillis(50));
    }

    private TestPostgres() {}

    public static String host() {
        return ADDRESS.getHost();
    }

    public static int port() {
        return ADDRESS.getPort();
    }

    public static String url(String database) {
        return "jdbc:" + ADDRESS + "/" + database;
    }

    /** Closes a user of the server when the JVM exits, before the server stops. */
    public static void closeAtExit(AutoCloseable user) {
        CLOSED_AT_EXIT.push(user);
    }

    /** Testcontainers takes seconds and logs errors when it finds nothing, so look for a trace of Docker first. */
    public static boolean dockerAnswers() {
        Path home = Path.of(System.getProperty("user.home"));
        boolean plausible = System.getenv("DOCKER_HOST") != null
                || System.getProperty("os.name").startsWith("Windows")
                || Stream.of(
                                Path.of("/var/run/docker.sock"),
                                Path.of(System.getenv().getOrDefault("XDG_RUNTIME_DIR", "/run"), "docker.sock"),
                                home.resolve(".docker/run/docker.sock"),
                                home.resolve(".docker/desktop/docker.sock"),
                                home.resolve(".testcontainers.properties"))
                        .anyMatch(Files::exists);
        return plausible && DockerClientFactory.instance().isDockerAvailable();
    }

    private static String start() {
        Runtime.getRuntime().addShutdownHook(new Thread(TestPostgres::closeAll));
        String given = System.getProperty("tidemark.test.postgres");
        if (given != null) {
            return given;
        }
        try {
            return dockerAnswers() ? startContainer() : startEmbedded();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String startContainer() {
        List<String> command = new ArrayList<>(List.of("postgres"));
        SETTINGS.forEach((name, value) -> command.addAll(List.of("-c", name + "=" + value)));
        PostgreSQLContainer container = new PostgreSQLContainer("postgres:18")
                .withUsername(USER)
                .withPassword(PASSWORD)
                .withCommand(command.toArray(String[]::new));
        container.start();
        closeAtExit(container);
        return container.getHost() + ":" + container.getMappedPort(PostgreSQLContainer.POSTGRESQL_PORT);
    }

    private static String startEmbedded() throws IOException {
        Path passwordFile = Files.writeString(Files.createTempFile("tidemark-test", ".password"), PASSWORD);
        try {
            // The "locale" options go to initdb as they are. Text sorts as in the container: not by its bytes.
            EmbeddedPostgres.Builder builder = EmbeddedPostgres.builder()
                    .setLocaleConfig("auth", "password")
                    .setLocaleConfig("pwfile", passwordFile.toString())
                    .setLocaleConfig("set", "scram_iterations=1")
                    .setLocaleConfig("locale", "C")
                    .setLocaleConfig("locale-provider", "icu")
                    .setLocaleConfig("icu-locale", "en-US")
                    .setConnectConfig("password", PASSWORD)
                    .setServerConfig("logging_collector", "on")
                    .setPGStartupWait(Duration.ofMinutes(2))
                    .setRegisterShutdownHook(false);
            SETTINGS.forEach(builder::setServerConfig);
            EmbeddedPostgres server = builder.start();
            closeAtExit(server);
            return "127.0.0.1:" + server.getPort();
        } finally {
            Files.delete(passwordFile);
        }
    }

    private static void closeAll() {
        for (AutoCloseable resource : CLOSED_AT_EXIT) {
            try {
                resource.close();
            } catch (Exception e) {
                e.printStackTrace();
            }
        }
    }
}
