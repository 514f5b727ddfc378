package dev.tidemark.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.problem.Problem;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpellingsTest {

    @ParameterizedTest
    @CsvSource({
        "2006-08-04, 2006-08-03T15:00:00Z",
        "20060804, 2006-08-03T15:00:00Z",
        "20060804113000, 2006-08-04T02:30:00Z",
        "20060804113000.0007770, 2006-08-04T02:30:00.000777Z",
        "2006-08-04 11:30, 2006-08-04T02:30:00Z",
        "2006-08-04t11:30:00z, 2006-08-04T11:30:00Z",
        "2006-08-04 11:30:00+02, 2006-08-04T09:30:00Z",
        "2006-08-04T11:30:00-03:30, 2006-08-04T15:00:00Z"
    })
    void momentsInTokyo(String typed, Instant expected) {
        assertThat(Moment.parse("until", typed).instant(ZoneId.of("Asia/Tokyo")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "2006-02-30", "04.08.2006", "08/04/2006", "200608041130", "00000000"})
    void whatIsNoMoment(String typed) {
        assertThat(Moment.read(typed)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"90s, 90s", "15M, 15m", "24h, 24h", "3d, 72h", "pt1h30m, 90m", "60, 1m", "0, 0s", "500ms, PT0.5S"})
    void durations(String typed, String canonical) {
        assertThat(Durations.format(Durations.parse(typed))).isEqualTo(canonical);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "soon", "-5s", "99999999999999999d"})
    void whatIsNoDuration(String typed) {
        assertThatThrownBy(() -> Durations.parse(typed)).isInstanceOf(Problem.class);
    }

    @Test
    void anExactNameWinsAndTwoNearOnesAreAmbiguous() {
        List<String> known = List.of("Id", "id", "Note");

        assertThat(Names.resolve("column", "Id", known)).isEqualTo("Id");
        assertThat(Names.resolve("column", "NOTE", known)).isEqualTo("Note");
        assertThatThrownBy(() -> Names.resolve("column", "ID", known)).hasMessageContaining("[Id, id]");
    }
}
