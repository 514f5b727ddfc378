package dev.tidemark.observability.monitor;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The front page. The totals count all that the caller may see, whatever is searched for.
 *
 * @param listed the subscriptions that match, the worst first
 * @param leftOut how many more subscriptions match
 */
record Overview(
        List<DiagnosedReplication> replications,
        List<DiagnosedSubscription> listed,
        long leftOut,
        long total,
        long needAttention,
        long running,
        long backlogRows) {
    private static final int MAX_LISTED = 300;

    static Overview of(List<DiagnosedReplication> replications, List<DiagnosedSubscription> all, String search) {
        List<DiagnosedSubscription> matching = all.stream()
                .filter(diagnosed -> diagnosed.matches(search))
                .sorted(Comparator.comparing(DiagnosedSubscription::severity)
                        .thenComparing(diagnosed -> !diagnosed.isReading()))
                .toList();
        return new Overview(
                replications.stream()
                        .filter(replication -> replication.matches(search))
                        .sorted(Comparator.comparing(DiagnosedReplication::severity))
                        .toList(),
                matching.stream().limit(MAX_LISTED).toList(),
                Math.max(0, matching.size() - MAX_LISTED),
                (long) all.size() + replications.size(),
                Stream.concat(
                                all.stream().map(DiagnosedSubscription::severity),
                                replications.stream().map(DiagnosedReplication::severity))
                        .filter(Finding.Severity::needsAttention)
                        .count(),
                all.stream().filter(DiagnosedSubscription::isReading).count()
                        + replications.stream()
                                .filter(replication -> replication.view().run() != null)
                                .count(),
                all.stream()
                        .mapToLong(diagnosed -> diagnosed.health().backlog().rows())
                        .sum());
    }

    static boolean matches(String words, Stream<String> texts) {
        String text = texts.collect(Collectors.joining(" ")).toLowerCase(Locale.ROOT);
        return Stream.of(words.toLowerCase(Locale.ROOT).split("\\s+")).allMatch(text::contains);
    }
}
