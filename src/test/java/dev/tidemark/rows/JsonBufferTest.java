package dev.tidemark.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Json;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class JsonBufferTest {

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
