package dev.tidemark.replication.plan;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A list of names and patterns. The names are indexed, since there may be one for each of thousands of tables. */
public final class NamePatterns {
    private final List<NamePattern> all;
    private final List<NamePattern> wild;
    private final Map<String, List<NamePattern>> exact;

    public NamePatterns(Collection<String> typed) {
        all = typed.stream().map(NamePattern::of).toList();
        wild = all.stream().filter(pattern -> !pattern.isExact()).toList();
        exact = all.stream()
                .filter(NamePattern::isExact)
                .collect(Collectors.groupingBy(pattern -> index(QualifiedName.parse(pattern.typed()))));
    }

    public List<NamePattern> matching(QualifiedName name) {
        return Stream.concat(exact.getOrDefault(index(name), List.of()).stream(), wild.stream())
                .filter(pattern -> pattern.matches(name))
                .toList();
    }

    public boolean matches(QualifiedName name) {
        return !matching(name).isEmpty();
    }

    /** Those that match none of the names. */
    public List<NamePattern> unmatched(Stream<QualifiedName> names) {
        Set<NamePattern> left = new LinkedHashSet<>(all);
        names.forEach(name -> matching(name).forEach(left::remove));
        return List.copyOf(left);
    }

    List<NamePattern> all() {
        return all;
    }

    private static String index(QualifiedName name) {
        return name.last().toLowerCase(Locale.ROOT);
    }
}
