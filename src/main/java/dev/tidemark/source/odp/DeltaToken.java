package dev.tidemark.source.odp;

import java.util.Collection;

/**
 * A place in SAP's queue.
 *
 * @param value begins with the time at which SAP made the token, so values sort by age
 * @param option the query option that carries the token, spelled as SAP spelled it. A Gateway that ignored the option
 *     would answer with an initial load, which has no deletes
 */
public record DeltaToken(String value, String option) {
    public static final String USUAL_OPTION = "!deltatoken";

    boolean isNewerThanAll(Collection<String> others) {
        return others.stream().allMatch(other -> value.compareTo(other) > 0);
    }
}
