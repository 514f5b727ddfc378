package dev.tidemark.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class AncestryTest {
    private static final Ancestry ORIGINAL = new Ancestry("a", List.of());
    private static final Ancestry COPY = new Ancestry("b", List.of("a"));
    private static final Ancestry OTHER_COPY = new Ancestry("c", List.of("a"));

    @Test
    void anElderAlwaysGoesFirst() {
        assertThat(COPY.yieldsTo(ORIGINAL, true)).isTrue();
        assertThat(ORIGINAL.yieldsTo(COPY, false)).isFalse();
        assertThat(COPY.yieldsTo(new Ancestry("d", List.of("a", "b")), false)).isFalse();
    }

    @Test
    void ofTwoCopiesTheOneThatIsThereStays() {
        assertThat(COPY.yieldsTo(OTHER_COPY, false)).isTrue();
        assertThat(COPY.yieldsTo(OTHER_COPY, true)).isFalse();
        assertThat(COPY.yieldsTo(new Ancestry("x", List.of("y")), false)).isFalse();
    }
}
