package dev.tidemark.capture.pointer.guard;

import dev.tidemark.capture.pointer.watermark.Watermark;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds how far a pointer may go without passing a transaction that has yet to commit. */
public final class CommitGuard {
    static final int MOST_CANDIDATES = 8;

    private static final int HOLDERS_NAMED = 5;
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(50);

    private final GuardSettings settings;
    private final Supplier<List<OpenTransaction>> listing;

    /**
     * @param cleared the furthest safe watermark; null if no candidate has cleared
     * @param heldBy null if the wanted watermark has cleared
     */
    public record Verdict(
            @Nullable Watermark cleared,
            List<PendingWatermark> pending,
            @Nullable String heldBy) {}

    public CommitGuard(GuardSettings settings, Supplier<List<OpenTransaction>> listing) {
        this.settings = settings;
        this.listing = listing;
    }

    /** The wanted watermark must have been taken before this call, and the rows must be read after it. */
    public Verdict judge(List<PendingWatermark> remembered, Watermark wanted) {
        List<PendingWatermark> candidates = new ArrayList<>(remembered);
        if (remembered.stream().noneMatch(candidate -> candidate.mark().reaches(wanted))) {
            candidates.add(PendingWatermark.at(wanted));
        }
        long deadline = System.nanoTime() + settings.patience().toNanos();
        Duration pause = settings.pause();
        while (true) {
            sleep(pause);
            List<OpenTransaction> open = listing.get();
            Set<String> ids = open.stream().map(OpenTransaction::id).collect(Collectors.toSet());
            candidates.replaceAll(candidate -> candidate.seeing(ids));
            Watermark cleared = candidates.stream()
                    .filter(PendingWatermark::hasCleared)
                    .map(PendingWatermark::mark)
                    .reduce(Watermark::max)
                    .orElse(null);
            if (cleared != null && cleared.reaches(wanted)) {
                return new Verdict(cleared, worthKeeping(candidates, cleared), null);
            }
            if (candidates.stream().anyMatch(PendingWatermark::needsListing)) {
                pause = settings.pause();
            } else if (System.nanoTime() - deadline < 0) {
                pause = Collections.min(List.of(pause.multipliedBy(2).plusMillis(1), LONGEST_PAUSE));
            } else {
                List<PendingWatermark> pending = worthKeeping(candidates, cleared);
                return new Verdict(cleared, pending, holders(open, pending));
            }
        }
    }

    public static void sleep(Duration duration) {
        try {
            TimeUnit.NANOSECONDS.sleep(duration.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ProblemCode.INTERRUPTED.because("The run was stopped while it waited for the source. Ask again.");
        }
    }

    /** When there are too many, the oldest stay, since they clear first: so the pointer always gets on. */
    private static List<PendingWatermark> worthKeeping(List<PendingWatermark> candidates, @Nullable Watermark cleared) {
        List<PendingWatermark> kept = new ArrayList<>();
        for (PendingWatermark candidate : candidates) {
            if (cleared == null || !cleared.reaches(candidate.mark())) {
                kept.removeIf(candidate::supersedes);
                if (kept.size() == MOST_CANDIDATES) {
                    kept.remove(MOST_CANDIDATES - 1);
                }
                kept.add(candidate);
            }
        }
        return kept;
    }

    private static String holders(List<OpenTransaction> open, List<PendingWatermark> pending) {
        List<String> holders = open.stream()
                .filter(transaction -> pending.stream()
                        .anyMatch(candidate -> candidate.awaited().contains(transaction.id())))
                .map(OpenTransaction::holder)
                .distinct()
                .toList();
        String named = String.join("; ", holders.subList(0, Math.min(holders.size(), HOLDERS_NAMED)));
        return holders.size() > HOLDERS_NAMED ? named + "; and " + (holders.size() - HOLDERS_NAMED) + " more" : named;
    }
}
