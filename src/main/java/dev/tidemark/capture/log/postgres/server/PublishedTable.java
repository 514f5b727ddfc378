package dev.tidemark.capture.log.postgres.server;

import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.capture.postgres.ColumnVersion;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the catalogue says of a watched table.
 *
 * @param oid 0 if there is no such table
 * @param members by oid: the table itself, its partitions and its inheritance children
 * @param labels by oid: a hash of each label of the enums that the table uses
 * @param unlogged the generated columns that the log leaves out
 */
public record PublishedTable(
        String name,
        long oid,
        Map<Long, Part> members,
        Map<String, ColumnVersion> columns,
        Map<Long, Integer> labels,
        List<String> unlogged) {
    /**
     * @param link the version of its ties to its parents
     * @param file changes with TRUNCATE, VACUUM FULL, CLUSTER and every rewrite; 0 for a table that only has partitions
     * @param loggable whether its changes can be in the log at all
     * @param published the oid of its entry in the publication, which is another each time it is added
     * @param identity the columns of its replica identity, unless that is FULL
     * @param obstacle why its identity cannot be FULL
     */
    public record Part(
            String name,
            String link,
            long file,
            boolean loggable,
            @Nullable Long published,
            boolean full,
            List<String> identity,
            @Nullable String obstacle) {
        /** @param needed the columns whose old values the log must have; null for all */
        boolean logs(@Nullable List<String> needed) {
            return full ? obstacle == null : needed != null && identity.containsAll(needed);
        }
    }

    /** The members that hold rows, and whose changes the log lacks in whole or in part. */
    public List<Part> uncovered(@Nullable List<String> needed) {
        return members.values().stream()
                .filter(part -> part.file() != 0 && (part.published() == null || !part.logs(needed)))
                .toList();
    }

    public List<Long> newSince(PublishedTable earlier) {
        return members.keySet().stream()
                .filter(id -> !earlier.members.containsKey(id))
                .toList();
    }

    /** Refuses a table that publishing would not serve, or would harm. */
    public void requireFit(List<String> logged, boolean allVersions) {
        if (oid == 0) {
            throw BaseTableProblems.missingTable(name);
        }
        for (String column : logged) {
            if (!columns.containsKey(column)) {
                throw BaseTableProblems.missingColumn(column, name);
            }
            if (unlogged.contains(column)) {
                throw refusal("the log leaves out its generated column '" + column
                        + "', which a key or join needs. Use another column, or TRIGGER.");
            }
        }
        for (Part part : members.values()) {
            if (!part.loggable()) {
                throw refusal(
                        part.name()
                                + " is no ordinary, logged table of an application. Use TRIGGER or COMPARE; for a view, list the tables under it in delta.tables.");
            }
            if (part.file() != 0 && part.obstacle() != null && !part.logs(allVersions ? null : logged)) {
                throw refusal("under REPLICA IDENTITY FULL the updates of " + part.name() + " would fail, since "
                        + part.obstacle() + ". "
                        + (allVersions
                                ? "Remove that cause, or subscribe with versions LATEST."
                                : "Give it a key with " + logged + " as its replica identity, or use TRIGGER."));
            }
        }
    }

    private Problem refusal(String why) {
        return ProblemCode.INVALID_DEFINITION.because("LOG cannot follow " + name + ": " + why);
    }
}
