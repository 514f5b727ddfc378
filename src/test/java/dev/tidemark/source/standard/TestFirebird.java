package dev.tidemark.source.standard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The one Firebird server of a test JVM, from Debian's packages, with a configuration and users of its own. */
final class TestFirebird {
    private static final String PASSWORD = "secret";
    private static int port;

    private TestFirebird() {}

    static synchronized TestJdbc create(String name) {
        Path server = Programs.require("firebird");
        Path home = Engine.Scratch.FOLDER.resolve("firebird");
        try {
            if (port == 0) {
                port = start(server, home);
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
        String url = "jdbc:firebird://127.0.0.1:" + port + "/" + home.resolve(name + ".fdb");
        String creating =
                url + "?createDatabaseIfNotExist=true&encoding=UTF8&set_db_charset@create=UTF8&force_write@create=0";
        await().pollInSameThread()
                .ignoreExceptions()
                .untilAsserted(() ->
                        new TestJdbc(creating, "SYSDBA", PASSWORD).connect().close());
        return new TestJdbc(url, "SYSDBA", PASSWORD);
    }

    private static int start(Path server, Path home) throws IOException, InterruptedException {
        int free;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            free = socket.getLocalPort();
        }
        Path users = Files.createDirectories(home).resolve("security.fdb");
        try (Stream<Path> found = Files.find(
                Path.of("/usr/lib"),
                4,
                (file, attributes) ->
                        file.endsWith("plugins") && file.toString().contains("firebird"))) {
            Path installed = found.findFirst().orElseThrow().getParent();
            for (String part : List.of("plugins", "intl", "firebird.msg", "plugins.conf")) {
                Files.createSymbolicLink(home.resolve(part), installed.resolve(part));
            }
        }
        Files.writeString(home.resolve("firebird.conf"), """
                RemoteBindAddress = 127.0.0.1
                RemoteServicePort = %d
                SecurityDatabase = %s
                """.formatted(free, users));
        Path script = Files.writeString(
                home.resolve("users.sql"),
                "CREATE DATABASE '%s'; CREATE USER SYSDBA PASSWORD '%s'; COMMIT;\n".formatted(users, PASSWORD));
        Process isql =
                run(home, Programs.require("isql-fb").toString(), "-b", "-user", "SYSDBA", "-i", script.toString());
        assertThat(isql.waitFor()).as("isql-fb; see %s", home).isZero();
        Process running = run(home, server.toString());
        Runtime.getRuntime().addShutdownHook(new Thread(running::destroyForcibly));
        return free;
    }

    private static Process run(Path home, String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(home.resolve("log").toFile()));
        builder.environment()
                .putAll(Map.of("FIREBIRD", home.toString(), "FIREBIRD_LOCK", home.toString(), "TZ", "UTC"));
        return builder.start();
    }
}
