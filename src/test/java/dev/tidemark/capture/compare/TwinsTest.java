package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TwinsTest {
    private static final List<String> PIECES = List.of("a", "A", "ä", "\u0308", "ß", "s", " ", ".", "0", "\"", "\0");

    @Test
    void noRangeThatHoldsATwinIsRuledOut() {
        Random random = new Random(1);
        List<byte[]> keys = Stream.generate(() ->
                        random.ints(5, 0, PIECES.size()).mapToObj(PIECES::get).collect(Collectors.joining()))
                .limit(20_000)
                .distinct()
                .map(TwinsTest::key)
                .sorted(Entry.KEY_ORDER)
                .toList();

        for (int i = 1; i < keys.size() - 1; i++) {
            Twins twins = new Twins();
            twins.addTwinsOf(keys.get(i));
            assertThat(twins.mayLieBetween(keys.get(i - 1), keys.get(i + 1))).isTrue();
            assertThat(twins.mayLieBetween(new byte[0], Pages.end())).isTrue();
        }
    }

    @Test
    void aRangeThatBeginsOtherwiseIsRuledOut() {
        Twins twins = new Twins();
        twins.addTwinsOf(key("sku-17"));

        assertThat(twins.mayLieBetween(key("SKU-11"), key("SKU-19"))).isTrue();
        assertThat(twins.mayLieBetween(key("SKU-21"), key("SKU-29"))).isFalse();
    }

    private static byte[] key(String text) {
        return ("\0\"" + text + "\"\0").getBytes(StandardCharsets.UTF_8);
    }
}
