package dev.tidemark.store.journal;

import dev.tidemark.problem.Problem;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A journal and its reader at one moment.
 *
 * @param origin which log it follows; null while the reader has no place in one
 * @param position it holds every transaction that was committed before this
 * @param lagBytes how far the log had gone beyond the position when the reader last looked
 * @param lag the age of the newest moment of the source that the journal has whole
 * @param error why the reader makes no progress
 */
public record JournalStatus(
        String name,
        String connection,
        @Nullable String origin,
        long position,
        @Nullable Long lagBytes,
        Duration lag,
        @Nullable Problem error) {}
