package dev.tidemark.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Json;
import java.nio.charset.StandardCharsets;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class JsonBufferTest {

    @Test
    void writesNumbersOfEveryLength() {
        LongStream.iterate(1, power -> power * 10)
                .limit(19)
                .flatMap(power -> LongStream.of(power - 1, power, power + 1, Long.MAX_VALUE / power))
                .flatMap(number -> LongStream.of(number, -number, ~number))
                .forEach(number -> {
                    JsonBuffer json = new JsonBuffer(1);

                    json.putLong(number);

                    assertThat(JsonBuffer.plain(json.array(), 0, json.size())).isEqualTo(Long.toString(number));
                });
    }

    @Test
    void whatFollowsATextInItsArrayDoesNotCount() {
        byte[] row = "0123456789abcdef\"\n\\0123456789".getBytes(StandardCharsets.UTF_8);
        for (int from = 0; from < row.length; from++) {
            for (int to = from; to <= row.length; to++) {
                JsonBuffer json = new JsonBuffer(1);

                json.putString(row, from, to - from);

                assertThat(JsonBuffer.plain(json.array(), 0, json.size()))
                        .isEqualTo(new String(row, from, to - from, StandardCharsets.UTF_8));
            }
        }
    }

    /** Text is scanned eight bytes at a time, so a character's place and its neighbours matter. */
    @Test
    void escapesEveryCharacterInEveryPlace() {
        for (String filler : new String[] {"a", " ", "#", "]", "é"}) {
            for (char character = 0; character < 256; character++) {
                for (int place = 0; place < 18; place++) {
                    String text = filler.repeat(place) + character + filler.repeat(17 - place);
                    JsonBuffer json = new JsonBuffer(1);

                    json.putString(text);

                    String written = new String(json.array(), 0, json.size(), StandardCharsets.UTF_8);
                    assertThat(Json.read(written, String.class)).isEqualTo(text);
                }
            }
        }
    }
}
