package dev.tidemark.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LineageTest {
    private static final Lineage ORIGINAL = new Lineage("a", List.of());
    private static final Lineage COPY = new Lineage("b", List.of("a"));
    private static final Lineage OTHER_COPY = new Lineage("c", List.of("a"));

    @Test
    void anElderAlwaysGoesFirst() {
        assertThat(COPY.yieldsTo(ORIGINAL, true)).isTrue();
        assertThat(ORIGINAL.yieldsTo(COPY, false)).isFalse();
        assertThat(COPY.yieldsTo(new Lineage("d", List.of("a", "b")), false)).isFalse();
    }

    @Test
    void ofTwoCopiesTheOneThatIsThereStays() {
        assertThat(COPY.yieldsTo(OTHER_COPY, false)).isTrue();
        assertThat(COPY.yieldsTo(OTHER_COPY, true)).isFalse();
        assertThat(COPY.yieldsTo(new Lineage("x", List.of("y")), false)).isFalse();
    }
}
