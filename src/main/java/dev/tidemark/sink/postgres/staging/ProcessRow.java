package dev.tidemark.sink.postgres.staging;

import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The SQL function {@code process_row}. It is written anew whenever the parameters change, and holds them as constants:
 * the planner inlines such a function, where one that looked them up would run a query for every row.
 */
final class ProcessRow {
    private static final String NAME = "process_row";
    private static final String REFUSE = TargetSql.OWN_PREFIX + "refuse";

    private ProcessRow() {}

    /** A condition on a staging table's rows. */
    static String selects(StagingArea area, RowOperation operation, String source) {
        return "%s('%s', ibmsnap_operation, load_status, ibmsnap_logmarker, %s) = 1"
                .formatted(area.table(NAME), operation, TargetSql.literal(source));
    }

    static void define(WarehouseSession session, StagingArea area, List<StagingParameters> sources) {
        session.execute("""
                CREATE OR REPLACE FUNCTION %s(message text) RETURNS integer LANGUAGE plpgsql STABLE PARALLEL SAFE AS
                $$ BEGIN RAISE invalid_parameter_value USING MESSAGE = message; END $$
                """.formatted(area.table(REFUSE)));
        String bySource = sources.stream()
                .map(source -> "WHEN lower(source) = lower(%s) THEN %s\n"
                        .formatted(TargetSql.literal(source.connection()), rule(area, source)))
                .collect(Collectors.joining());
        String body =
                "SELECT CASE WHEN source IS NULL THEN %s\n%sELSE %s('process_row: this area has no source ' || source) END"
                        .formatted(rule(area, widest(sources)), bySource, area.table(REFUSE));
        session.execute("""
                CREATE OR REPLACE FUNCTION %s(operation text, ibmsnap_operation text, load_status bigint,
                    ibmsnap_logmarker timestamptz, source text DEFAULT NULL)
                RETURNS integer LANGUAGE sql STABLE PARALLEL SAFE AS %s
                """.formatted(area.table(NAME), TargetSql.literal(body)));
    }

    private static String rule(StagingArea area, StagingParameters window) {
        String byOperation = Stream.of(RowOperation.values())
                .map(operation -> "    WHEN '%s' THEN CASE WHEN %s THEN 1 ELSE 0 END\n"
                        .formatted(operation, operation.condition(window)))
                .collect(Collectors.joining());
        return "CASE upper(operation)\n%s    ELSE %s('process_row: the operation must be one of %s') END"
                .formatted(byOperation, area.table(REFUSE), List.of(RowOperation.values()));
    }

    /** For a call that names no source: a window that spans all of theirs may repeat a row, but misses none. */
    private static StagingParameters widest(List<StagingParameters> sources) {
        return sources.stream()
                .reduce((one, other) -> new StagingParameters(
                        "",
                        Math.max(one.extractionCount(), other.extractionCount()),
                        Collections.max(List.of(one.timeCutOff(), other.timeCutOff())),
                        Collections.min(List.of(one.timeCutOffPrev(), other.timeCutOffPrev()))))
                .orElse(new StagingParameters("", 0, Instant.EPOCH, Instant.EPOCH));
    }
}
