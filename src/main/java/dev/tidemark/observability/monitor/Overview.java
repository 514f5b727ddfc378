package dev.tidemark.observability.monitor;

import java.util.Comparator;
import java.util.List;

/**
 * The front page. The totals count all that the caller may see, whatever is searched for.
 *
 * @param lines the worst first
 * @param leftOut how many more lines match
 */
record Overview(
        List<Line> lines, long leftOut, long subscriptions, long needAttention, long running, long backlogRows) {
    private static final int MOST_LINES = 300;

    static Overview of(List<Line> all, String search) {
        List<Line> matching = all.stream()
                .filter(line -> line.matches(search))
                .sorted(Comparator.comparing(Line::severity).thenComparing(line -> !line.isReading()))
                .toList();
        return new Overview(
                matching.stream().limit(MOST_LINES).toList(),
                Math.max(0, matching.size() - MOST_LINES),
                all.size(),
                all.stream().filter(line -> line.severity().needsAttention()).count(),
                all.stream().filter(Line::isReading).count(),
                all.stream().mapToLong(line -> line.standing().backlog().rows()).sum());
    }
}
