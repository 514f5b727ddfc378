package dev.tidemark.replication.work;

import dev.tidemark.replication.state.ReplicationRun;
import dev.tidemark.replication.state.ReplicationRunStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.springframework.stereotype.Component;

/** Spaces the runs of a continuous replication. A run that finds nothing is the cheapest way to ask all its tables. */
@Component
class ContinuousPace {
    private static final Duration SHORTEST = Duration.ofMillis(100);
    private static final Duration WHEN_QUIET = Duration.ofSeconds(1);

    private final ReplicationRunStore runs;
    private final Clock clock;

    ContinuousPace(ReplicationRunStore runs, Clock clock) {
        this.runs = runs;
        this.clock = clock;
    }

    /** It grows while nothing changes, and with a reader's backlog. The source is left alone at least half the time. */
    Duration pauseAfter(ReplicationRun run) {
        Instant changed = runs.newestWithRows(run.replication())
                .map(ReplicationRun::createdAt)
                .orElse(Instant.EPOCH);
        Duration quiet = Duration.between(changed, clock.instant()).dividedBy(4);
        return Collections.max(List.of(
                SHORTEST.multipliedBy(
                        Math.max(1, runs.unconfirmed(run.replication()).size())),
                Collections.min(List.of(quiet, WHEN_QUIET)),
                Duration.between(run.createdAt(), Objects.requireNonNull(run.endedAt()))));
    }
}
