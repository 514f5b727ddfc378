package dev.tidemark.rows;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LargeRowsTest {
    private static final int LARGE = LargeRows.THRESHOLD + 1;

    @Test
    void rowsShareTheRoomAndAnOversizedOneGoesAlone() {
        LargeRows rows = new LargeRows(2 * LARGE, Duration.ZERO, Duration.ZERO);

        try (LargeRows.Turn first = rows.awaitTurn(LARGE);
                LargeRows.Turn second = rows.awaitTurn(LARGE)) {
            assertThatThrownBy(() -> rows.awaitTurn(LARGE)).hasMessageContaining("Other large rows");
        }
        try (LargeRows.Turn alone = rows.awaitTurn(10 * LARGE)) {
            assertThatThrownBy(() -> rows.awaitTurn(LARGE)).hasMessageContaining("Other large rows");
            assertThatCode(() -> rows.awaitTurn(LargeRows.THRESHOLD)).doesNotThrowAnyException();
        }
    }

    @Test
    void aSlowReaderGivesWayOnlyWhenAnotherWaits() {
        LargeRows rows = new LargeRows(LARGE, Duration.ZERO, Duration.ofMinutes(2));
        CompletableFuture<Void> other;

        try (LargeRows.Turn slow = rows.awaitTurn(LARGE)) {
            assertThatCode(LargeRows::giveWayIfSlow).doesNotThrowAnyException();
            other = CompletableFuture.runAsync(() -> rows.awaitTurn(LARGE).close());
            await().pollInSameThread()
                    .atMost(Duration.ofMinutes(1))
                    .untilAsserted(
                            () -> assertThatThrownBy(LargeRows::giveWayIfSlow).hasMessageContaining("held up others"));
        }

        assertThatCode(other::join).doesNotThrowAnyException();
    }
}
