package dev.tidemark.benchmark;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Other programs. None is given the caller's settings for PostgreSQL, MySQL, Spring or Tidemark. */
final class Command {
    private static final Duration START_TIME = Duration.ofMinutes(3);
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private Command() {}

    static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    static ProcessBuilder of(List<String> words) {
        ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.matches("(PG|MYSQL_|SPRING_|TIDEMARK_).*"));
        return builder;
    }

    static String run(String... words) throws Exception {
        return run(of(List.of(words)));
    }

    /** Gives the output, and fails unless the program succeeds. */
    static String run(ProcessBuilder builder) throws Exception {
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException(builder.command() + " failed: " + output);
        }
        return output.strip();
    }

    /** Database servers refuse to run as root. Then they run as nobody, who is given their folder. */
    static ProcessBuilder unprivileged(Path folder, String... words) throws Exception {
        List<String> all = new ArrayList<>();
        if (ROOT) {
            run("chown", "-R", "65534", folder.toString());
            all.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
        }
        all.addAll(List.of(words));
        return of(all).directory(folder.toFile());
    }

    /** Starts a server, and returns when {@code probe} no longer fails. */
    static Process serve(ProcessBuilder builder, Path log, Callable<?> probe) throws Exception {
        Process process = builder.redirectOutput(log.toFile()).start();
        Instant deadline = Instant.now().plus(START_TIME);
        while (true) {
            try {
                probe.call();
                return process;
            } catch (Exception e) {
                if (process.waitFor(100, TimeUnit.MILLISECONDS) || Instant.now().isAfter(deadline)) {
                    process.destroyForcibly();
                    throw new IllegalStateException(builder.command() + " did not start: " + Files.readString(log), e);
                }
            }
        }
    }

    static void stop(Process process) throws InterruptedException {
        process.destroy();
        if (!process.waitFor(1, TimeUnit.MINUTES)) {
            process.destroyForcibly().waitFor();
        }
    }
}
