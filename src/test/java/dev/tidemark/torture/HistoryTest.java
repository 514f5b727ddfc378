package dev.tidemark.torture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Response;
import dev.tidemark.torture.History.Anomaly;
import dev.tidemark.torture.History.Offset;
import dev.tidemark.torture.History.Row;
import dev.tidemark.torture.History.Write;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The torture test is only as good as its judge. */
class HistoryTest {
    private static final Write FIRST = new Write(1, 10);
    private static final Write SECOND = new Write(2, 20);
    private static final Write DELETE_FIRST = new Write(1, 0);
    private static final JsonNode NO_FIELDS = Response.parse("{}");
    private static final Set<Write> BOTH = Set.of(FIRST, SECOND);

    private final History history = new History();

    @Test
    void readingARunTwiceIsNoAnomaly() {
        read(1, FIRST, SECOND);
        read(1, FIRST, SECOND);
        read(2, DELETE_FIRST);

        assertThat(history.judge(Set.of(FIRST, SECOND, DELETE_FIRST), Set.of(SECOND), false))
                .isEmpty();
    }

    @Test
    void findsALostDelete() {
        read(1, FIRST, SECOND);

        assertThat(history.judge(BOTH, Set.of(SECOND), false)).containsOnlyKeys(Anomaly.LOST);
    }

    @Test
    void findsAnUncommittedRowThoughALaterOneCoveredIt() {
        read(1, new Write(1, 9));
        read(2, FIRST, SECOND);

        assertThat(history.judge(BOTH, BOTH, false)).containsOnlyKeys(Anomaly.INVENTED);
    }

    @Test
    void onlyAnAdditiveRowMayNotComeAgain() {
        read(1, FIRST, SECOND);
        read(2, SECOND);

        assertThat(history.judge(BOTH, BOTH, false)).isEmpty();
        assertThat(history.judge(BOTH, BOTH, true)).containsOnlyKeys(Anomaly.REPEATED);
    }

    @Test
    void findsAnOffsetThatChangedItsRow() {
        history.saw(new Row(new Offset(1, 1, 1), SECOND, NO_FIELDS));
        read(1, FIRST);
        read(2, SECOND);

        assertThat(history.judge(BOTH, BOTH, false)).containsOnlyKeys(Anomaly.REWRITTEN);
    }

    @Test
    void findsAShortAnswerThatLookedWhole() {
        read(1, FIRST);
        read(1, FIRST, SECOND);

        assertThat(history.judge(BOTH, BOTH, false)).containsOnlyKeys(Anomaly.REWRITTEN);
    }

    private void read(long run, Write... writes) {
        List<Row> rows = IntStream.range(0, writes.length)
                .mapToObj(index -> new Row(new Offset(run, 1, index + 1), writes[index], NO_FIELDS))
                .toList();
        rows.forEach(history::saw);
        history.readWhole(run, false, rows);
    }
}
