package dev.tidemark.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.io.ClassPathResource;

/**
 * A platform, named as the build's {@code postgres.platform} names it. A jar carries PostgreSQL for one. The library's
 * own lookup is not used, because on Alpine it falls back to programs that cannot run there.
 */
record PostgresPlatform(String name) {
    private static final Map<String, String> ARCHIVES = Map.of(
            "linux-amd64", "postgres-linux-x86_64.txz",
            "linux-amd64-alpine", "postgres-linux-x86_64-alpine_linux.txz",
            "linux-arm64v8", "postgres-linux-arm_64.txz",
            "darwin-amd64", "postgres-darwin-x86_64.txz",
            "darwin-arm64v8", "postgres-darwin-arm_64.txz",
            "windows-amd64", "postgres-windows-x86_64.txz");

    static PostgresPlatform ofThisMachine() {
        return of(
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                Files.exists(Path.of("/etc/alpine-release")));
    }

    static PostgresPlatform of(String osName, String osArch, boolean alpine) {
        if (osName.startsWith("Windows")) {
            // Windows on ARM emulates x86-64.
            return new PostgresPlatform("windows-amd64");
        }
        String system = osName.startsWith("Mac") ? "darwin" : osName.toLowerCase(Locale.ROOT);
        String architecture = switch (osArch) {
            case "x86_64" -> "amd64";
            case "aarch64" -> "arm64v8";
            default -> osArch;
        };
        return new PostgresPlatform(system + "-" + architecture + (alpine ? "-alpine" : ""));
    }

    byte[] archive() throws IOException {
        String ownServer = "Set spring.datasource.url to a PostgreSQL server of your own";
        String file = ARCHIVES.get(name);
        if (file == null) {
            throw new FailureAnalyzedException("There is no built-in PostgreSQL for " + name + ".", ownServer + ".");
        }
        ClassPathResource archive = new ClassPathResource(file, PostgresPlatform.class.getClassLoader());
        if (!archive.exists()) {
            throw new FailureAnalyzedException(
                    "This jar was built for another platform, and holds no PostgreSQL for " + name + ".",
                    ownServer + ", or build the jar with ./mvnw package -DskipTests -Dpostgres.platform=" + name);
        }
        return archive.getContentAsByteArray();
    }
}
