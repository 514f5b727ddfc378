package dev.tidemark.replication.state;

import dev.tidemark.engine.run.RunError;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a target differed from its source, both as of one instant.
 *
 * @param repaired whether the tables that differed have been loaded again since
 */
public record Verification(boolean equal, boolean repaired, List<VerifiedTable> tables) {
    /**
     * Without a key, a changed row is one that is missing and one that is extra.
     *
     * @param error why the table could not be compared
     */
    public record VerifiedTable(
            String table,
            boolean equal,
            long missing,
            long extra,
            long different,
            @Nullable RunError error) {}

    /** The tables that were compared and differ. */
    public List<String> differing() {
        return tables.stream()
                .filter(table -> !table.equal() && table.error() == null)
                .map(VerifiedTable::table)
                .toList();
    }

    /** @param leftOut the tables that the repair could not read */
    public Verification afterRepair(Collection<String> leftOut) {
        return new Verification(equal, Collections.disjoint(differing(), leftOut), tables);
    }

    public static Verification of(Collection<VerifiedTable> tables) {
        return new Verification(
                tables.stream().allMatch(VerifiedTable::equal),
                false,
                tables.stream()
                        .sorted(Comparator.comparing(VerifiedTable::table))
                        .toList());
    }
}
