package dev.tidemark.sink;

import dev.tidemark.problem.ProblemCode;
import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** How a target spells the source's names. */
public enum Naming {
    KEEP,
    /** In lower case with underscores, so that InvoiceId becomes invoice_id and needs no quotes. */
    SNAKE_CASE;

    private static final Pattern WORD_BREAK =
            Pattern.compile("(?<=[\\p{Ll}\\p{N}])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})|[^\\p{L}\\p{M}\\p{N}_]+");

    public String apply(String name) {
        return this == KEEP ? name : WORD_BREAK.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
    }

    /** Refuses two columns that would get one name. */
    public void requireDistinct(String table, Collection<String> columns) {
        Map<String, String> taken = new HashMap<>();
        for (String column : columns) {
            String other = taken.put(apply(column), column);
            if (other != null) {
                throw ProblemCode.INVALID_DEFINITION.because(
                        "The columns '" + other + "' and '" + column + "' of " + table + " would both be '"
                                + apply(column) + "' in the target. Leave one out, or set names to KEEP.");
            }
        }
    }
}
