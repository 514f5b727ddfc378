package dev.tidemark.observability.monitor;

import java.util.Comparator;
import java.util.List;

/**
 * The front page. The totals count all that the caller may see, whatever is searched for.
 *
 * @param listed the subscriptions that match, the worst first
 * @param leftOut how many more subscriptions match
 */
record Overview(
        List<DiagnosedSubscription> listed,
        long leftOut,
        long subscriptions,
        long needAttention,
        long running,
        long backlogRows) {
    private static final int MAX_LISTED = 300;

    static Overview of(List<DiagnosedSubscription> all, String search) {
        List<DiagnosedSubscription> matching = all.stream()
                .filter(diagnosed -> diagnosed.matches(search))
                .sorted(Comparator.comparing(DiagnosedSubscription::severity)
                        .thenComparing(diagnosed -> !diagnosed.isReading()))
                .toList();
        return new Overview(
                matching.stream().limit(MAX_LISTED).toList(),
                Math.max(0, matching.size() - MAX_LISTED),
                all.size(),
                all.stream()
                        .filter(diagnosed -> diagnosed.severity().needsAttention())
                        .count(),
                all.stream().filter(DiagnosedSubscription::isReading).count(),
                all.stream()
                        .mapToLong(diagnosed -> diagnosed.health().backlog().rows())
                        .sum());
    }
}
