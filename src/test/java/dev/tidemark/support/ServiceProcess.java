package dev.tidemark.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.TidemarkApplication;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.springframework.util.FileSystemUtils;

/**
 * The service in a JVM of its own, for tests that kill, freeze or restart it, or need other settings. It runs from
 * the test class path or from {@code -Dtidemark.test.jar}, in a temporary folder, and keeps its port through restarts.
 */
public final class ServiceProcess implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(4);
    private static final int LOG_CHARACTERS_SHOWN = 6000;
    /** Below the kernel's range for clients, any of which could take a port before its server has bound it. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(20_000, 30_000));

    private final int port = freePort();
    private final Path scratch = temporaryFolder();
    private final Path logFile = scratch.resolve("service.log");
    private final Map<String, String> properties = new LinkedHashMap<>(Map.of("server.port", String.valueOf(port)));
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> jvmOptions = new ArrayList<>(List.of(
            "-Xmx256m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            // Shortens each start. The test's own JVM verifies the same classes.
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-Duser.timezone=" + ZoneId.systemDefault()));
    private Process process;

    /** With this state database. A plain {@code new ServiceProcess()} uses the built-in one. */
    public static ServiceProcess on(TestDatabase state) {
        return new ServiceProcess()
                .with("spring.datasource.url", state.url())
                .with("spring.datasource.username", state.user())
                .with("spring.datasource.password", state.password());
    }

    public static int freePort() {
        try (ServerSocket socket = new ServerSocket(NEXT_PORT.getAndIncrement())) {
            return socket.getLocalPort();
        } catch (BindException taken) {
            return freePort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A setting for the next start. */
    public ServiceProcess with(String property, Object value) {
        properties.put(property, value.toString());
        return this;
    }

    public ServiceProcess withConnection(String name, TestDatabase database) {
        String prefix = "tidemark.connections." + name;
        return with(prefix + ".url", database.url())
                .with(prefix + ".username", database.user())
                .with(prefix + ".password", database.password());
    }

    public ServiceProcess withEnvironment(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** Overrides a default, such as {@code -Xmx256m}. */
    public ServiceProcess withJvmOption(String option) {
        jvmOptions.add(option);
        return this;
    }

    /** Starts the service, again if it has ended, and waits until it is healthy. */
    public ServiceProcess start() {
        return launch().awaitHealthy();
    }

    /** Starts without waiting: for several at once, or for a start that should fail. */
    public ServiceProcess launch() {
        assertThat(isAlive()).as("already running").isFalse();
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.addAll(program());
        properties.forEach((name, value) -> command.add("--" + name + "=" + value));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(scratch.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()));
        builder.environment().putAll(environment);
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        TestPostgres.closeAtExit(process::destroyForcibly);
        return this;
    }

    public ServiceProcess awaitHealthy() {
        try {
            await().atMost(PATIENCE).until(() -> !isAlive() || isHealthy());
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("The service did not become healthy:\n" + endOfLog(), e);
        }
        if (!isAlive()) {
            throw new AssertionError("The service ended with " + process.exitValue() + ":\n" + endOfLog());
        }
        return this;
    }

    /** Waits for the process to end, and gives its exit code. */
    public int awaitExit() {
        await().atMost(PATIENCE).until(() -> !isAlive());
        return process.exitValue();
    }

    /** {@code kill -9}. */
    public void kill() {
        process.destroyForcibly();
        awaitExit();
    }

    /** SIGTERM; waits for the graceful shutdown, and gives the exit code. */
    public int stop() {
        process.destroy();
        return awaitExit();
    }

    /** {@code kill -9}, then a new start. */
    public ServiceProcess restart() {
        kill();
        return start();
    }

    /** SIGSTOP. */
    public void freeze() {
        signal("STOP");
    }

    /** SIGCONT. */
    public void thaw() {
        signal("CONT");
    }

    public boolean isAlive() {
        return process != null && process.isAlive();
    }

    public int port() {
        return port;
    }

    public Api api() {
        return new Api(port);
    }

    /** The working directory. */
    public Path folder() {
        return scratch;
    }

    /** The output of all starts so far. */
    public String log() {
        try {
            return new String(Files.readAllBytes(logFile), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kills the service and deletes its folder. */
    @Override
    public void close() {
        if (isAlive()) {
            kill();
        }
        FileSystemUtils.deleteRecursively(scratch.toFile());
    }

    private boolean isHealthy() {
        try {
            return api().root().get("/actuator/health").status() == 200;
        } catch (UncheckedIOException notListening) {
            return false;
        }
    }

    private String endOfLog() {
        String log = log();
        return log.substring(Math.max(0, log.length() - LOG_CHARACTERS_SHOWN));
    }

    private void signal(String name) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            assertThat(kill.onExit().join().exitValue()).as("kill -" + name).isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> program() {
        String jar = System.getProperty("tidemark.test.jar");
        return jar == null
                ? List.of("-cp", absoluteClassPath(), TidemarkApplication.class.getName())
                : List.of("-jar", Path.of(jar).toAbsolutePath().toString());
    }

    private static String absoluteClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static Path temporaryFolder() {
        try {
            return Files.createTempDirectory("tidemark-service");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
