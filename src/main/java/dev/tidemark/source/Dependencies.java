package dev.tidemark.source;

import dev.tidemark.input.Json;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The tables, views and functions that some SQL may read. They are found by the words in its text and then in theirs,
 * because no catalogue knows what a query or a function's body reads. That may find too much, which errs on the safe side.
 */
public final class Dependencies {
    private static final Pattern WORD = Pattern.compile("[\\w[^\\x00-\\x7f]]+");

    /** A dollar sign may be part of a name or of a quote, so both readings count. */
    private static final Pattern NAME = Pattern.compile("[\\w$[^\\x00-\\x7f]]+");

    private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]++|\"\")++)\"|`((?:[^`]++|``)++)`");

    /**
     * One table, view or function.
     *
     * @param name qualified with its schema
     * @param text its SQL; empty for a table
     */
    public record Dependency(String name, String text, List<String> columns) {}

    /** Looks into one source's catalogue. */
    public interface Search {
        /** What has one of these names, which are in lower case. */
        List<Dependency> named(Set<String> words) throws SQLException;
    }

    private final Set<String> words = new TreeSet<>();
    private final Map<String, Dependency> found = new TreeMap<>();

    private Dependencies() {}

    public static Dependencies of(String sql, Search search) throws SQLException {
        Dependencies all = new Dependencies();
        all.addWords(sql);
        for (int searched = 0; searched < all.words.size(); ) {
            searched = all.words.size();
            for (Dependency dependency : search.named(Set.copyOf(all.words))) {
                all.found.put(dependency.name(), dependency);
                all.addWords(dependency.text());
            }
        }
        return all;
    }

    public Collection<Dependency> all() {
        return found.values();
    }

    public boolean mentions(String name) {
        return words.contains(name.toLowerCase(Locale.ROOT));
    }

    /** Changes with any of their texts, and with the order of the columns that are mentioned, as when two swap names. */
    public String digest() {
        return digest(all().stream()
                .map(one -> List.of(
                        one.name(),
                        one.text(),
                        one.columns().stream().filter(this::mentions).toList()))
                .toList());
    }

    public static String digest(Object value) {
        return UUID.nameUUIDFromBytes(Json.write(value).getBytes(StandardCharsets.UTF_8))
                .toString();
    }

    private void addWords(String sql) {
        String text = sql.toLowerCase(Locale.ROOT);
        WORD.matcher(text).results().forEach(word -> words.add(word.group()));
        NAME.matcher(text).results().forEach(name -> words.add(name.group()));
        QUOTED.matcher(text)
                .results()
                .forEach(name -> words.add(
                        name.group(1) == null
                                ? name.group(2).replace("``", "`")
                                : name.group(1).replace("\"\"", "\"")));
    }
}
