package dev.tidemark.source.standard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriversTest {
    private static final String H2 = "jdbc:h2:mem:;PASSWORD=hidden";

    @Test
    void aDriverComesFromTheFolderOrTheErrorSaysWhereToPutIt(@TempDir Path folder) throws Exception {
        ClassLoader jdk = ClassLoader.getPlatformClassLoader();
        assertThatThrownBy(() -> new Drivers(folder, jdk).accepting("erp", "h2", H2))
                .hasMessageContainingAll(
                        "tidemark.connections.erp.url", "jdbc:h2:", folder.toString(), "tidemark.drivers")
                .hasMessageNotContaining("hidden");

        Files.copy(
                Path.of(org.h2.Driver.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()),
                folder.resolve("H2.JAR"));
        Files.writeString(folder.resolve("cut-off.jar"), "no archive");

        try (Connection connection =
                new Drivers(folder, jdk).accepting("erp", "h2", H2).connect(H2, new Properties())) {
            assertThat(connection.getMetaData().getDatabaseProductName()).isEqualTo("H2");
            assertThat(connection.getClass().getClassLoader()).isNotSameAs(org.h2.Driver.class.getClassLoader());
        }
    }
}
