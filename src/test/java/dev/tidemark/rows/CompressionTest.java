package dev.tidemark.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompressionTest {

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 524_287, 524_288, 524_289, 1_048_576, 3_000_000})
    void agreesWithTheLibraryOnEitherSideOfItsBuffers(int length) {
        byte[] noise = new byte[length + 7];
        new Random(length).nextBytes(noise);
        for (byte[] source : new byte[][] {noise, new byte[length]}) {
            byte[] plain = Arrays.copyOf(source, length);

            byte[] zstd = Compression.compress(source, length);

            assertThat(Zstd.decompress(zstd, length)).isEqualTo(plain);
            assertThat(Compression.decompress(zstd, length)).isEqualTo(plain);
            assertThat(Compression.decompress(Zstd.compress(plain), length)).isEqualTo(plain);
        }
    }

    @Test
    void whatAnArrayHeldBeforeNeverPassesForContent() {
        byte[] zstd = Compression.compress(new byte[10], 10);

        assertThatThrownBy(() -> Compression.decompress(zstd, new byte[100], 11))
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aFrameThatEndsEarlyFailsAndSpoilsNoOther() {
        byte[] zstd = Compression.compress(new byte[1000], 1000);

        assertThatThrownBy(() -> Compression.decompress(Arrays.copyOf(zstd, zstd.length - 1), 1000))
                .isInstanceOf(ZstdException.class);
        assertThat(Compression.decompress(zstd, 1000)).isEqualTo(new byte[1000]);
    }
}
