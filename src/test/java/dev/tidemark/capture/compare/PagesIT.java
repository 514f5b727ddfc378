package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;

class PagesIT extends LedgerTest {
    @Autowired
    private JdbcClient state;

    @Autowired
    private LedgerCipher cipher;

    /** More keys than one branch of full leaves holds. */
    @Test
    void aTreeOfThreeLevelsHoldsWhatASetHolds() {
        loaded(COMPARE);
        long subscription = STATE.number("SELECT id FROM subscription WHERE entity = ?", table);
        Pages pages = new LedgerStore(state, cipher, subscription).pages(PageStore.Tree.SENT);
        pages.clear();
        BitSet held = new BitSet();
        Random random = new Random(1);

        apply(pages, held, IntStream.range(0, 270_000).map(i -> 2 * i), true);
        apply(pages, held, random.ints(60, 0, 600_000), true);
        apply(pages, held, IntStream.range(260_000, 280_000), false);
        apply(pages, held, random.ints(20, 260_000, 280_000), true);

        assertThat(pages.store().read(Pages.ROOT)).allMatch(child -> child.mark() == Entry.Mark.BRANCH);
        Lookup lookup = new Lookup(pages);
        assertThat(IntStream.range(0, 400_000).filter(i -> (lookup.see(key(i)) != null) != held.get(i)))
                .isEmpty();
        BitSet unseen = new BitSet();
        lookup.forEachUnseen(entry -> unseen.set(ByteBuffer.wrap(entry.key()).getInt()));
        held.clear(0, 400_000);
        assertThat(unseen.equals(held)).isTrue();
    }

    private static void apply(Pages pages, BitSet held, IntStream numbers, boolean present) {
        int[] changed = numbers.toArray();
        IntStream.of(changed).forEach(i -> held.set(i, present));
        pages.apply(IntStream.of(changed)
                .mapToObj(i -> present ? Entry.doubtful(key(i)) : Entry.absent(key(i)))
                .toList());
    }

    private static byte[] key(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }
}
