package dev.tidemark.connect.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.connect.TidemarkSourceConnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private static final Instant NOON = Instant.parse("2024-03-30T12:00:00.300Z");

    @ParameterizedTest
    @CsvSource({"0,WITH_DATA", "1,WITHOUT_DATA", "2,FILTERED", "3,FULL_EACH_RUN", "without_data,WITHOUT_DATA"})
    void readsAnInitModeByNumberOrName(String typed, String mode) {
        assertThat(EntitySettings.of("e", Map.of("init.mode", typed))
                        .subscription()
                        .get("initMode")
                        .asString())
                .isEqualTo(mode);
    }

    @Test
    void anOverrideHoldsForItsEntityAlone() {
        Map<String, String> given = Map.of(
                "topic.prefix", "shop.",
                "cron", "0 2 * * *",
                "cron.zone", "Europe/Berlin",
                "columns", "a, b",
                "entity.sales.v2.topic.prefix", "",
                "entity.sales.v2.columns", "*",
                "entity.sales.v2.poll.interval.ms", "1000");
        EntitySettings general = EntitySettings.of("sales", given);
        EntitySettings special = EntitySettings.of("sales.v2", given);

        assertThat(general.topic()).isEqualTo("shop.sales");
        assertThat(general.subscription()).hasToString("{\"columns\":[\"a\",\"b\"]}");
        assertThat(general.schedule().after(Instant.parse("2024-01-01T12:00:00Z")))
                .isEqualTo("2024-01-02T01:00:00Z");
        assertThat(special.topic()).isEqualTo("sales.v2");
        assertThat(special.subscription()).hasToString("{\"columns\":null}");
        assertThat(special.schedule().after(NOON)).isEqualTo(NOON.plusSeconds(1));
    }

    @Test
    void cronMakesUpForATimeThatWasMissedButDoesNotStartEarly() {
        PollSchedule nightly = PollSchedule.Cron.parse("0 0 2 * * *", ZoneOffset.UTC);

        assertThat(nightly.first(Optional.of(NOON))).isEqualTo("2024-03-31T02:00:00Z");
        assertThat(nightly.first(Optional.empty())).isAfter(Instant.now());
        assertThat(nightly.after(Instant.parse("2024-03-31T02:00:00.100Z"))).isEqualTo("2024-04-01T02:00:00Z");
    }

    @Test
    void spreadsEntitiesOverTasks() {
        TidemarkSourceConnector connector = new TidemarkSourceConnector();
        connector.start(Map.of("tidemark.url", "http://127.0.0.1:1", "tidemark.entities", "a, b,c,a,"));

        assertThat(connector.taskConfigs(2))
                .map(task -> task.get("tidemark.entities"))
                .containsExactly("a,b", "c");
        assertThat(connector.taskConfigs(9)).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tidemark.url      | localhost:8080
            tidemark.url      | http://user:secret@127.0.0.1:1
            tidemark.url      | http://127.0.0.1:99999
            tidemark.url      | ''
            tidemark.api.key  | secret€
            tidemark.entities | a/../b
            tidemark.entities | ,
            topic.prefix      | my topics
            init.mode         | 4
            filters           | status = 1
            filters           | [1]
            cron              | 0 0 30 2 *
            cron.zone         | Mars/Olympus
            package.bytes     | 0
            poll.interval.ms  | soon
            """)
    void refusesOnItsFieldWithoutQuotingASecret(String field, String value) {
        Map<String, String> given =
                new HashMap<>(Map.of("tidemark.url", "http://127.0.0.1:1", "tidemark.entities", "a"));
        given.put(field, value);

        assertThat(new TidemarkSourceConnector().validate(given).configValues())
                .filteredOn(checked -> !checked.errorMessages().isEmpty())
                .allSatisfy(checked ->
                        assertThat(checked.errorMessages().toString()).doesNotContain("secret"))
                .map(ConfigValue::name)
                .containsExactly(field);
    }

    @Test
    void theManualNamesEverySetting() throws IOException {
        assertThat(Files.readString(Path.of("docs/kafka.md")))
                .contains(ConnectorSettings.DEFINITION.names().stream()
                        .map(name -> "`" + name + "`")
                        .toList());
    }
}
