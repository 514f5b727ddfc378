package dev.tidemark.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

class PostgresPlatformTest {
    @ParameterizedTest
    @CsvSource({
        "Linux, amd64, false, linux-amd64",
        "Linux, aarch64, true, linux-arm64v8-alpine",
        "Mac OS X, x86_64, false, darwin-amd64",
        "Mac OS X, aarch64, false, darwin-arm64v8",
        "Windows 11, aarch64, false, windows-amd64"
    })
    void namesAMachineAsTheBuildDoes(String os, String architecture, boolean alpine, String name) {
        assertThat(PostgresPlatform.of(os, architecture, alpine).name()).isEqualTo(name);
    }

    @Test
    void theBuildCarriesOnlyThePostgresOfThisMachine() throws IOException {
        var archives = new PathMatchingResourcePatternResolver().getResources("classpath*:postgres-*.txz");

        assertThat(archives).hasSize(1);
        assertThat(PostgresPlatform.ofThisMachine().archive()).hasSize((int) archives[0].contentLength());
    }

    @Test
    void onAnotherPlatformItSaysHowToBuildForThatOne() {
        String other = PostgresPlatform.ofThisMachine().name().equals("linux-amd64-alpine")
                ? "windows-amd64"
                : "linux-amd64-alpine";

        assertThat(refusalOn(other).getAction()).contains("spring.datasource.url", "-Dpostgres.platform=" + other);
    }

    @Test
    void whereNoBuildWouldHelpItAsksForAServer() {
        assertThat(refusalOn("freebsd-amd64").getAction())
                .contains("spring.datasource.url")
                .doesNotContain("mvnw");
    }

    private static FailureAnalysis refusalOn(String platform) {
        return catchThrowableOfType(FailureAnalyzedException.class, new PostgresPlatform(platform)::archive)
                .analysis();
    }
}
