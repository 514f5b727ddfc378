package dev.tidemark.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.config.ConnectorSettings;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;

class PartitionTest {

    /** The key under which a worker stores an offset, and under which its REST API looks for it. */
    @Test
    void isTheSameBytesInEveryJvmAndBehindTheRestApi() {
        ConnectorSettings settings =
                ConnectorSettings.of(Map.of("tidemark.url", "http://127.0.0.1", "tidemark.entities", "orders"));
        Map<String, String> partition = new RemoteSubscription(settings.newClient(), "orders", "shop").partition();

        try (JsonConverter converter = new JsonConverter()) {
            converter.configure(Map.of("schemas.enable", "false"), true);
            byte[] stored = converter.fromConnectData("", null, partition);
            Object listed = converter.toConnectData("", stored).value();

            assertThat(stored)
                    .asString(StandardCharsets.UTF_8)
                    .isEqualTo("{\"subscriber\":\"shop\",\"entity\":\"orders\"}");
            assertThat(converter.fromConnectData("", null, listed)).isEqualTo(stored);
        }
    }
}
