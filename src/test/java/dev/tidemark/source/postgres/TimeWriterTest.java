package dev.tidemark.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.rows.JsonBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimeWriterTest {
    private static final LocalDate EPOCH = LocalDate.of(2000, 1, 1);

    /** A whole cycle of leap years, the days around the years 0 and 10000, and both ends of the type. */
    @Test
    void datesAreThoseOfTheIsoCalendar() {
        IntStream days = IntStream.concat(
                IntStream.range(-36_600, 110_000),
                IntStream.of(-2_451_545, -731_000, 2_921_000, 2_145_029_948)
                        .flatMap(first -> IntStream.rangeClosed(first, first + 2000)));

        assertThat(days.filter(day -> !written(day).equals(EPOCH.plusDays(day).toString())))
                .isEmpty();
    }

    private static String written(int day) {
        JsonBuffer json = new JsonBuffer(1);
        TimeWriter.date(day, json);
        return new String(json.array(), 1, json.size() - 2, StandardCharsets.US_ASCII);
    }
}
