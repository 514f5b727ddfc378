package dev.tidemark.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.junit.jupiter.api.Test;

class DeflateTest {
    private final Random random = new Random(1);

    @Test
    void zlibReadsBlocksOfEverySmallSize() throws IOException {
        for (int size = 0; size < 600; size++) {
            assertRestored(new byte[size]);
            assertRestored(repeating(size, 256));
        }
    }

    @Test
    void zlibReadsMatchesOfAnyLengthAndDistance() throws IOException {
        for (int alphabet : new int[] {2, 16, 256}) {
            assertRestored(repeating(300_000, alphabet));
        }
        for (int distance = 32_767; distance <= 32_769; distance++) {
            byte[] plain = new byte[distance + 400];
            for (int at = 1; at < 20; at++) {
                plain[at] = (byte) at;
                plain[at + distance] = (byte) at;
            }
            assertRestored(plain);
        }
    }

    @Test
    void noCodeIsLongerThanTheFormatAllows() {
        HuffmanCode code =
                new HuffmanCode(IntStream.range(0, 25).map(n -> 1 << n).toArray());

        assertThat(IntStream.range(0, 25).map(code::length)).allMatch(length -> length >= 1 && length <= 15);
        assertThat(IntStream.range(0, 25).map(n -> 1 << (15 - code.length(n))).sum())
                .isEqualTo(1 << 15);
    }

    @Test
    void rowsShrinkAndNoiseHardlyGrows() throws IOException {
        byte[] rows = IntStream.range(0, 5000)
                .mapToObj(id -> "{\"_op\":\"U\",\"id\":" + id + ",\"status\":\"shipped\"}\n")
                .collect(Collectors.joining())
                .getBytes(StandardCharsets.UTF_8);
        byte[] noise = new byte[200_000];
        random.nextBytes(noise);

        assertThat(assertRestored(rows)).isLessThan(rows.length / 8);
        assertThat(assertRestored(noise)).isLessThan(noise.length + 400);
    }

    /** Random bytes between copies of earlier ones. */
    private byte[] repeating(int size, int alphabet) {
        byte[] plain = new byte[size];
        for (int at = 0; at < size; ) {
            int distance =
                    at == 0 || random.nextBoolean() ? 0 : 1 + random.nextInt(Math.min(at, 1 << random.nextInt(17)));
            for (int end = Math.min(size, at + random.nextInt(1 << random.nextInt(10))); at < end; at++) {
                plain[at] = distance == 0 ? (byte) random.nextInt(alphabet) : plain[at - distance];
            }
        }
        return plain;
    }

    /** Returns the block's size. */
    private static int assertRestored(byte[] plain) throws IOException {
        byte[] block = Deflate.block(plain, plain.length);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        stream.write(block);
        stream.write(Deflate.block(Arrays.copyOf(plain, plain.length + 20), plain.length));
        stream.write(Deflate.lastBlock());
        Inflater zlib = new Inflater(true);
        try (InflaterInputStream in = new InflaterInputStream(new ByteArrayInputStream(stream.toByteArray()), zlib)) {
            assertThat(in.readNBytes(plain.length)).isEqualTo(plain);
            assertThat(in.readAllBytes()).isEqualTo(plain);
        } finally {
            zlib.end();
        }
        return block.length;
    }
}
