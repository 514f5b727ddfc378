package dev.tidemark.sink.postgres.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProcessRowIT extends StagingTest {
    /** The operations that select a row, by its time: before PREV, at it, just behind it, at the cut-off, just behind it. */
    private static final String TRUTH = """
            I new     | N | N | AIJLN | AIJLN | JN
            U new     | N | N | AIJLN | AIJLN | JN
            D new     |   |   | L     | L     |
            I loaded  |   |   | ALUV  | ALUV  | V
            U loaded  |   |   | ALUV  | ALUV  | V
            D loaded  |   |   | DL    | DL    |
            I current |   |   | AL    | AL    |
            U current |   |   | AL    | AL    |
            D current |   |   | L     | L     |
            """;

    @Test
    void theFunctionAndTheRouteFollowTheTruthTable() {
        stage(feed("id text PRIMARY KEY"), "t");
        end(startCycle(), "complete");
        startCycle();
        dwh.execute("""
                INSERT INTO %1$s.t
                SELECT concat_ws(' ', operation, status, place), operation, logmarker, load_status
                FROM %1$s.tidemark_parameters, unnest('{I,U,D}'::text[]) operation,
                     (VALUES ('new', -1), ('loaded', 1), ('current', 2)) s (status, load_status),
                     (VALUES (interval '1 microsecond')) step (tick),
                     unnest(ARRAY[time_cut_off_prev - tick, time_cut_off_prev, time_cut_off_prev + tick,
                                  time_cut_off, time_cut_off + tick]) WITH ORDINALITY l (logmarker, place)
                """.formatted(area));

        for (String operation : "ADIJLNUV".split("")) {
            List<String> expected = selectedBy(operation);
            assertThat(rows("t", operation, "id")).as(operation).containsExactlyInAnyOrderElementsOf(expected);
            for (String source : List.of("", ", '" + connection + "'")) {
                String call = area + ".process_row('" + operation
                        + "', ibmsnap_operation, load_status, ibmsnap_logmarker" + source + ")";
                assertThat(dwh.strings("SELECT id FROM " + area + ".t WHERE " + call + " IS DISTINCT FROM 0"))
                        .as(call)
                        .containsExactlyInAnyOrderElementsOf(expected);
            }
        }
    }

    @Test
    void theFunctionIsInlinedAndRefusesWhatItDoesNotKnow() {
        stage(feed("id text PRIMARY KEY"), "t");
        String plan =
                "EXPLAIN SELECT FROM %1$s.t WHERE %1$s.process_row('a', ibmsnap_operation, load_status, ibmsnap_logmarker) = 1";
        assertThat(String.join("\n", dwh.strings(plan.formatted(area))))
                .contains("ibmsnap_logmarker >")
                .doesNotContain("process_row");

        assertThatThrownBy(() -> dwh.execute("SELECT " + area + ".process_row('X', 'I', -1, now())"))
                .hasMessageContaining("must be one of");
        assertThatThrownBy(() -> dwh.execute("SELECT " + area + ".process_row('A', 'I', -1, now(), 'wsa')"))
                .hasMessageContaining("no source wsa");
    }

    private static List<String> selectedBy(String operation) {
        List<String> ids = new ArrayList<>();
        for (String line : TRUTH.lines().toList()) {
            String[] cells = line.split("\\|", -1);
            IntStream.range(1, cells.length)
                    .filter(place -> cells[place].contains(operation))
                    .forEach(place -> ids.add(cells[0].strip() + " " + place));
        }
        return ids;
    }
}
