package dev.tidemark.observability.monitor;

import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.input.Json;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/** One ended run in the charts. */
record ChartPoint(long run, long rows, double seconds, boolean complete) {
    /** Gives the points as JSON, the oldest first. */
    static String of(List<RunView> newestFirst) {
        return Json.write(newestFirst.stream()
                .filter(run -> !run.status().isLive())
                .sorted(Comparator.comparingLong(RunView::number))
                .map(run -> new ChartPoint(run.number(), run.rows(), seconds(run), run.status() == RunStatus.COMPLETE))
                .toList());
    }

    private static double seconds(RunView run) {
        return run.startedAt() == null || run.endedAt() == null
                ? 0
                : Math.max(0, Duration.between(run.startedAt(), run.endedAt()).toMillis()) / 1000.0;
    }
}
