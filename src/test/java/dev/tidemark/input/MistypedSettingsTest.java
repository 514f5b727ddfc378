package dev.tidemark.input;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.source.ConnectionSettings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.TestComponent;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

class MistypedSettingsTest {
    private static final String URL = "jdbc:postgresql://localhost/erp";
    private static final ConnectionSettings CLEAN = ConnectionSettings.jdbc(URL, "reader", " pass word ");

    @TestComponent
    @ConfigurationProperties("tidemark")
    record Sample(
            @DefaultValue Map<String, ConnectionSettings> connections,
            @DefaultValue List<String> names) {}

    @TestComponent
    @EnableConfigurationProperties(Sample.class)
    static class Binding {}

    private final ApplicationContextRunner service =
            new ApplicationContextRunner().withUserConfiguration(Binding.class, MistypedSettings.class);

    @Test
    void onlyNamesThatNothingReadsAreUnknown() {
        with(variables(Map.of(
                        "TIDEMARK_CONNECTIONS_ERP_URL",
                        URL,
                        "TIDEMARK_CONNECTIONS_ERP_POOL_SIZE",
                        "3",
                        "TIDEMARK_CONNECTIONS_MY_ERP_URL",
                        URL,
                        "TIDEMARK_NAMES_0",
                        "first")))
                .withPropertyValues(
                        "tidemark.connections.erp.poolSize=4",
                        "tidemark.connections.erp.sap_client=100",
                        "tidemark.connections.erp.user=reader",
                        "other.setting=1")
                .run(context -> assertThat(
                                context.getBean(MistypedSettings.class).unknownNames())
                        .containsExactly("tidemark.connections.erp.user", "tidemark.connections.my.erp.url"));
    }

    @Test
    void aVariableThatIsNotSetStopsTheStart() {
        ApplicationContextRunner naming = service.withPropertyValues("tidemark.connections.erp.password=${ERP_SECRET}");

        naming.run(context -> assertThat(context)
                .getFailure()
                .hasMessageContaining("tidemark.connections.erp.password names a variable that is not set"));
        naming.withPropertyValues("ERP_SECRET=a${b}")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r", "\r\n"})
    void aLineBreakBehindAVariableIsIgnored(String end) {
        assertGivesTheCleanConnection(variables(Map.of(
                "TIDEMARK_CONNECTIONS_ERP_URL", URL + end,
                "TIDEMARK_CONNECTIONS_ERP_USERNAME", "reader" + end,
                "TIDEMARK_CONNECTIONS_ERP_PASSWORD", " pass word " + end,
                "TIDEMARK_CONNECTIONS_ERP_TARGET", "False" + end,
                "TIDEMARK_CONNECTIONS_ERP_INSTALL", "auto" + end)));
    }

    @Test
    void filesMayHaveABomAndCrlf() throws IOException {
        assertGivesTheCleanConnection(savedOnWindows(new PropertiesPropertySourceLoader(), """
                tidemark.connections.erp.url=jdbc:postgresql://localhost/erp
                tidemark.connections.erp.username=reader
                tidemark.connections.erp.password=\\ pass word\s
                """));
        assertGivesTheCleanConnection(savedOnWindows(new YamlPropertySourceLoader(), """
                tidemark.connections.erp:
                  url: jdbc:postgresql://localhost/erp
                  username: reader
                  password: " pass word "
                """));
    }

    private void assertGivesTheCleanConnection(PropertySource<?> settings) {
        with(settings).run(context -> {
            assertThat(context.getBean(Sample.class).connections()).isEqualTo(Map.of("erp", CLEAN));
            assertThat(context.getBean(MistypedSettings.class).unknownNames()).isEmpty();
        });
    }

    private ApplicationContextRunner with(PropertySource<?> settings) {
        return service.withInitializer(context -> {
            MutablePropertySources sources = context.getEnvironment().getPropertySources();
            // The build's own options, such as tidemark.test.strict, would count as mistyped.
            sources.remove(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
            sources.addLast(settings);
        });
    }

    private static PropertySource<?> variables(Map<String, Object> values) {
        return new SystemEnvironmentPropertySource("sample-systemEnvironment", values);
    }

    private static PropertySource<?> savedOnWindows(PropertySourceLoader loader, String text) throws IOException {
        byte[] bytes = ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_8);
        return loader.load("file", new ByteArrayResource(bytes)).get(0);
    }
}
