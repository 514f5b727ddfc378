package dev.tidemark.replication.plan;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.springframework.util.PatternMatchUtils;

/**
 * A name whose first parts may be left out. In a part without quotes, letter case does not count and a star stands for
 * any characters.
 */
public record NamePattern(String typed, List<String> parts) {
    public static NamePattern of(String typed) {
        return new NamePattern(typed, QualifiedName.split(typed));
    }

    public boolean matches(QualifiedName name) {
        int skipped = name.parts().size() - parts.size();
        return skipped >= 0
                && IntStream.range(0, parts.size())
                        .allMatch(i -> matches(parts.get(i), name.parts().get(skipped + i)));
    }

    /** Whether this pattern of columns could match a column of the table, now or later. */
    boolean reaches(QualifiedName table) {
        return new NamePattern(typed, parts.subList(0, parts.size() - 1)).matches(table);
    }

    boolean isExact() {
        return parts.stream().noneMatch(part -> !QualifiedName.isQuoted(part) && part.contains("*"));
    }

    private static boolean matches(String part, String name) {
        return QualifiedName.isQuoted(part)
                ? QualifiedName.unquoted(part).equals(name)
                : PatternMatchUtils.simpleMatch(part.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT));
    }
}
