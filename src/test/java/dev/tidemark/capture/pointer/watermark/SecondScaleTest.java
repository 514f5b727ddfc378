package dev.tidemark.capture.pointer.watermark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.capture.pointer.watermark.Span.Edge;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecondScaleTest {

    /** Runs at random minutes around a change of the clocks, and a row for every minute. */
    @ParameterizedTest
    @CsvSource({
        "Europe/Berlin, 2006-10-29T01:00:00Z",
        "Europe/Berlin, 2006-03-26T01:00:00Z",
        "Australia/Lord_Howe, 2020-04-04T15:00:00Z",
        "America/Sao_Paulo, 2018-02-18T02:00:00Z"
    })
    void aRowIsSelectedOnTimeOrExactlyOnceAndNeverBeforeItIsWritten(ZoneId zone, Instant change) {
        Random random = new Random(1);
        for (int round = 0; round < 15; round++) {
            List<Long> runs = new ArrayList<>(List.of(change.getEpochSecond() - 4 * 3600));
            while (runs.get(runs.size() - 1) < change.getEpochSecond() + 4 * 3600) {
                runs.add(runs.get(runs.size() - 1) + 60L * (1 + random.nextInt(90)));
            }
            for (int minute = -120; minute <= 120; minute++) {
                long written = change.getEpochSecond() + 60L * minute;
                LocalDateTime value = LocalDateTime.ofInstant(Instant.ofEpochSecond(written), zone);
                long next =
                        runs.stream().filter(run -> run >= written).findFirst().orElseThrow();

                assertThat(selecting(new SecondScale(zone, false), runs, value)).contains(next);
                List<Long> once = selecting(new SecondScale(zone, true), runs, value);
                assertThat(once).hasSize(1);
                assertThat(once.get(0)).isGreaterThanOrEqualTo(next);
            }
        }
    }

    private static List<Long> selecting(SecondScale scale, List<Long> runs, LocalDateTime value) {
        List<Long> selecting = new ArrayList<>();
        for (int i = 1; i < runs.size(); i++) {
            Span<LocalDateTime> span = scale.wallClock(new Span<>(
                    Edge.excluding(BigDecimal.valueOf(runs.get(i - 1))),
                    Edge.including(BigDecimal.valueOf(runs.get(i)))));
            if (admits(span.from(), value.compareTo(span.from().value()))
                    && admits(span.to(), span.to().value().compareTo(value))) {
                selecting.add(runs.get(i));
            }
        }
        return selecting;
    }

    private static boolean admits(Edge<?> edge, int inside) {
        return inside > 0 || (inside == 0 && edge.included());
    }
}
