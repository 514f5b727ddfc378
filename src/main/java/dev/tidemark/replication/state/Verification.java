package dev.tidemark.replication.state;

import dev.tidemark.engine.run.RunError;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a target differed from its source, both as of one instant.
 */
public record Verification(
        @Schema(description = "Whether every table equals its source")
        boolean equal,

        @Schema(description = "Whether the tables that differed have been loaded again since")
        boolean repaired,

        @Schema(description = "The result for each table") List<VerifiedTable> tables) {
    /**
     * Without a key, a changed row is one that is missing and one that is extra.
     */
    public record VerifiedTable(
            @Schema(description = "The table's name in the source")
            String table,

            @Schema(description = "Whether its copy equals it")
            boolean equal,

            @Schema(description = "The rows that the target lacks")
            long missing,

            @Schema(description = "The rows that only the target has")
            long extra,

            @Schema(description = "The rows whose values differ")
            long different,

            @Schema(description = "Why the table could not be compared") @Nullable
            RunError error) {}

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
                !tables.isEmpty() && tables.stream().allMatch(VerifiedTable::equal),
                false,
                tables.stream()
                        .sorted(Comparator.comparing(VerifiedTable::table))
                        .toList());
    }
}
