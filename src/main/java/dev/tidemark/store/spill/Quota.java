package dev.tidemark.store.spill;

import dev.tidemark.problem.ProblemCode;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.springframework.stereotype.Component;

/** Keeps the spill below its quota. Other instances' writes count from the next recount, some seconds later. */
@Component
class Quota {
    private static final Duration RECOUNT_AFTER = Duration.ofSeconds(5);

    private final PackageTable packages;
    private final Clock clock;
    private final long limit;
    private long used;
    private Instant countedAt = Instant.EPOCH;

    Quota(PackageTable packages, Clock clock, SpillSettings settings) {
        this.packages = packages;
        this.clock = clock;
        limit = settings.quota().toBytes();
    }

    long limit() {
        return limit;
    }

    synchronized void take(long bytes) {
        Instant now = clock.instant();
        if (used + bytes > limit || now.isAfter(countedAt.plus(RECOUNT_AFTER))) {
            used = packages.storedBytes();
            countedAt = now;
        }
        if (used + bytes > limit) {
            throw ProblemCode.SPILL_FULL.because("The spill has reached its quota of " + limit
                    + " bytes. Confirm runs, shorten a retention or raise tidemark.spill.quota; then resume the run.");
        }
        used += bytes;
    }
}
