package dev.tidemark.engine.run;

import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * @param maxConcurrent how many runs one instance extracts at a time
 * @param parallelism how many connections read one large load; by default one for every two cores, up to four
 * @param shareWait how long a load waits for others of its entity that have started with it, to share their read
 * @param maxQueued how many more it accepts, those that wait for a change or a lock included
 * @param maxUnconfirmed the backlog of one subscription at which new runs are refused
 * @param takeoverAfter how long a run may lack a heartbeat before another instance goes on with it
 * @param history how long the record of a run stays, at least, once its rows are gone
 * @param emptyHistory the same for a run that had no rows
 */
@ConfigurationProperties("tidemark.runs")
public record RunSettings(
        @DefaultValue("12") int maxConcurrent,
        @Nullable Integer parallelism,
        @DefaultValue("2s") Duration shareWait,
        @DefaultValue("500") int maxQueued,
        @DefaultValue("10000") int maxUnconfirmed,
        @DefaultValue("2s") Duration heartbeat,
        @DefaultValue("10s") Duration takeoverAfter,
        @DefaultValue("30s") Duration upkeepInterval,
        @DefaultValue("30d") Duration history,
        @DefaultValue("24h") Duration emptyHistory) {

    private static final int MOST_DEFAULT_READERS = 4;

    public RunSettings {
        if (parallelism != null && parallelism < 1) {
            throw ProblemCode.INVALID_DEFINITION.because("tidemark.runs.parallelism must be 1 or more");
        }
        if (takeoverAfter.compareTo(heartbeat.multipliedBy(2)) < 0) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "tidemark.runs.takeover-after must be at least twice tidemark.runs.heartbeat");
        }
    }

    /** One connection keeps two cores busy, since its rows are compressed and stored on other threads. */
    public int readers() {
        return parallelism != null
                ? parallelism
                : Math.max(1, Math.min(Runtime.getRuntime().availableProcessors() / 2, MOST_DEFAULT_READERS));
    }
}
