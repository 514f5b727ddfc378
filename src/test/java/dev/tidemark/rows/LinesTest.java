package dev.tidemark.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LinesTest {

    @Test
    void aStoredLineGivesItsKeyBackInTheSpellingOfARow() {
        byte[] lines = """
                {"_op":"U","a":1}
                {"_op":"U","größe":"a\\"\\n","other":[[1],[2]],"list":["x]",null,1.50],"n":1.10,"f":1e+100,"b":true}
                """.getBytes(StandardCharsets.UTF_8);

        assertThat(Lines.keyAt(lines, Lines.skip(lines, 0, 1), List.of("n", "größe", "list", "f", "b")))
                .containsExactly("1.10", "a\"\n", "[\"x]\",null,1.50]", "1e+100", "true");
    }

    @Test
    void numbersAndTextsAreValidJson() {
        Random random = new Random(7);
        LongStream.concat(
                        LongStream.of(0, -1, 10, Long.MIN_VALUE, Long.MAX_VALUE),
                        random.longs(500).map(n -> n >> random.nextInt(64)))
                .forEach(number -> {
                    String text = random.ints(random.nextInt(20), 0, 300)
                            .mapToObj(Character::toString)
                            .collect(Collectors.joining());
                    JsonBuffer json = new JsonBuffer(1);
                    json.putLong(number);
                    int split = json.size();
                    json.putString(text);

                    assertThat(JsonBuffer.plain(json.array(), 0, split)).isEqualTo(Long.toString(number));
                    assertThat(JsonBuffer.plain(json.array(), split, json.size()))
                            .isEqualTo(text);
                });
    }
}
