package dev.tidemark.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class BufferPoolTest {
    private final BufferPool pool = new BufferPool(1 << 20);

    @Test
    void anArrayComesBackOnce() {
        byte[] first = pool.take(100_000);
        pool.giveBack(first);

        assertThat(pool.take(100_001) == first).isTrue();
        assertThat(pool.take(100_001) == first).isFalse();
    }

    @Test
    void theOldestGoesWhenThePoolIsFull() {
        byte[] old = pool.take(600_000);
        byte[] young = pool.take(600_000);
        pool.giveBack(old);
        pool.giveBack(young);

        assertThat(pool.take(600_000) == young).isTrue();
        assertThat(pool.take(600_000) == old).isFalse();
    }

    @Test
    void noArrayIsTooShortOrMuchTooLong() {
        Random random = new Random(21);
        for (int i = 0; i < 500; i++) {
            int length = random.nextInt(1 << random.nextInt(15, 22));
            byte[] array = pool.take(length);

            assertThat(array.length).isBetween(length, length + length / 4);
            pool.giveBack(array);
        }
    }

    @Test
    void testsNoticeAnArrayThatIsUsedAfterItWasGivenBack() {
        byte[] array = pool.take(100_000);
        pool.giveBack(array);

        assertThat(array[0]).isEqualTo((byte) '?');
    }
}
