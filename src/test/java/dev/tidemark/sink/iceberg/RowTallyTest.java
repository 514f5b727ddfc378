package dev.tidemark.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.sink.RowDifferences;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowTallyTest {
    @ParameterizedTest
    @ValueSource(longs = {0, 110_000})
    void countsMoreRowsThanFitInMemoryWhateverWasExpected(long expected) throws IOException {
        try (RowTally tally = new RowTally(expected)) {
            for (int key = 0; key < 110_000; key++) {
                tally.add(key, "a", RowTally.SOURCE);
                if (key >= 30) {
                    tally.add(key, key < 80 ? "b" : "a", RowTally.TARGET);
                }
            }
            tally.add(100, "a", RowTally.TARGET);

            assertThat(tally.differences()).isEqualTo(new RowDifferences(30, 1, 50));
        }
    }

    @Test
    void valuesDoNotRunIntoEachOther() throws IOException {
        try (RowTally tally = new RowTally(1)) {
            tally.add(1, List.of("ab", "c"), RowTally.SOURCE);
            tally.add(1, List.of("a", "bc"), RowTally.TARGET);

            assertThat(tally.differences()).isEqualTo(new RowDifferences(0, 0, 1));
        }
    }
}
