package dev.tidemark.connect.convert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.config.EntitySettings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonDecoderTest {
    private static final String DELETE = "{\"_op\":\"D\",\"id\":1}";

    @ParameterizedTest
    @ValueSource(strings = {"-1.10", "1e+30", "true", "\"\"", "\"é\\\"}🚚\\n\"", "[[1,null],[\"]\"]]"})
    void keepsTheSpellingOfAKeyWhereverItStands(String value) {
        // Every length around the parser's buffer, and one that it reads in pieces.
        for (int length : List.of(0, 3970, 3975, 3980, 3985, 3990, 39_965, 39_970, 39_975, 39_980)) {
            String line = "{\"_op\":\"U\",\"x\":[\"%s\"],\"b\\\"\":%s,\"y\":null,\"a\":%2$s}"
                    .formatted("x".repeat(length), value);

            RecordDecoder.Decoded decoded = decode(line, List.of("a", "b\""), "true");

            assertThat(decoded.key().value()).isEqualTo("{\"a\":%s,\"b\\\"\":%1$s}".formatted(value));
            assertThat(decoded.value().value()).isEqualTo(line);
        }
    }

    @Test
    void aDeleteIsATombstoneUnlessThoseAreOff() {
        RecordDecoder.Decoded tombstone = decode(DELETE, List.of("id"), "true");

        assertThat(tombstone.key().value()).isEqualTo("{\"id\":1}");
        assertThat(tombstone.value().value()).isNull();
        assertThat(tombstone.headers().lastWithName("tidemark.op").value()).isEqualTo("D");
        assertThat(decode(DELETE, List.of("id"), "false").value().value()).isEqualTo(DELETE);
    }

    @Test
    void anEntityWithoutAKeyGivesNone() {
        assertThat(decode("{\"_op\":\"U\",\"id\":1}", List.of(), "true").key().value())
                .isNull();
    }

    private static RecordDecoder.Decoded decode(String line, List<String> key, String tombstones) {
        RemoteRun.Shape shape = new RemoteRun.Shape(List.of(), key, "_op", null);
        RemoteRun run = new RemoteRun(7, "DELTA", "COMPLETE", 1, 1, false, false, Instant.EPOCH, null, shape, null);
        EntitySettings settings = EntitySettings.of("e", Map.of("format", "JSON", "tombstones.on.delete", tombstones));
        return RecordDecoder.of(run, settings).decode(line, new SourceOffset(7, 1, 1, true, 0));
    }
}
