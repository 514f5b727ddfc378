package dev.tidemark.api.delivery;

import dev.tidemark.format.RowFormat;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.stereotype.Component;

/** Bounds the requests that may hold a thread for long, so that slow readers starve no one. */
@Component
class Slots {

    /**
     * @param maxDownloads answers with rows that one instance sends at a time
     * @param maxWaiting {@code delta} and {@code runs} calls that it holds at a time, whether they wait or download
     * @param maxWait the longest {@code wait} of a {@code delta}
     */
    @ConfigurationProperties("tidemark.delivery")
    record Limits(
            @DefaultValue("64") int maxDownloads,
            @DefaultValue("250") int maxWaiting,
            @DefaultValue("1h") Duration maxWait) {}

    interface Slot extends AutoCloseable {
        @Override
        void close();
    }

    /** Most downloads take milliseconds, so a burst is worth a short wait. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    /** A Parquet writer holds a row group, which takes as much heap as several other downloads. */
    private static final int PARQUET_WEIGHT = 8;

    private final int maxDownloads;
    private final Semaphore downloads;
    private final Semaphore waiting;

    Slots(Limits limits) {
        maxDownloads = limits.maxDownloads();
        downloads = new Semaphore(maxDownloads, true);
        waiting = new Semaphore(limits.maxWaiting(), true);
    }

    Slot download(RowFormat format) {
        return take(
                downloads, format == RowFormat.PARQUET ? Math.min(PARQUET_WEIGHT, maxDownloads) : 1, "max-downloads");
    }

    Slot waiting() {
        return take(waiting, 1, "max-waiting");
    }

    @Nullable
    Slot waitingIfFree() {
        return waiting.tryAcquire() ? waiting::release : null;
    }

    private static Slot take(Semaphore slots, int weight, String setting) {
        try {
            if (slots.tryAcquire(weight, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                return () -> slots.release(weight);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw ProblemCode.TOO_MANY_RUNS.because(
                "This instance has too many readers. Ask again shortly, or raise tidemark.delivery." + setting + ".");
    }
}
