package dev.tidemark.capture.trigger.postgres.position;

import dev.tidemark.capture.postgres.ColumnVersion;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the catalogue says of a watched table. A version is a catalogue row's oid and xmin, so it also shows a change
 * that was undone.
 *
 * @param oid 0 if there is no such table
 * @param functions the versions of the trigger functions
 * @param members by oid: the table itself, its partitions and its inheritance children
 * @param labels by oid: a hash of each label of the enums that the table uses
 */
public record PostgresTableState(
        PostgresChangeLog log,
        long oid,
        String functions,
        Map<Long, Member> members,
        Map<String, ColumnVersion> columns,
        Map<Long, Integer> labels) {

    /**
     * @param link the version of its ties to its parents
     * @param file changes with TRUNCATE, VACUUM FULL, CLUSTER and every rewrite
     * @param rowTrigger its version; null unless it is whole and enabled
     */
    public record Member(
            String name,
            String link,
            long file,
            boolean unlogged,
            boolean foreign,
            @Nullable String rowTrigger,
            @Nullable String truncateTrigger) {

        Member unwatched() {
            return new Member(name, link, file, unlogged, foreign, null, truncateTrigger);
        }
    }

    public boolean isCovered() {
        return lackingRowTrigger().isEmpty() && lackingTruncateTrigger().isEmpty();
    }

    public List<String> lackingRowTrigger() {
        return names(member -> member.rowTrigger() == null);
    }

    public List<String> lackingTruncateTrigger() {
        return names(member -> member.truncateTrigger() == null);
    }

    List<String> names(Predicate<Member> test) {
        return members.values().stream().filter(test).map(Member::name).sorted().toList();
    }

    /** The members that were not watched then, and so may have rows that no log has seen. */
    public List<Long> newSince(PostgresTableState earlier) {
        return members.keySet().stream()
                .filter(id -> !earlier.members.containsKey(id)
                        || earlier.members.get(id).rowTrigger() == null)
                .toList();
    }

    /** A read sees the members that came after its plan. They must stay, and the next delta delivers them whole. */
    PostgresTableState alsoHaving(PostgresTableState later) {
        Map<Long, Member> all = new TreeMap<>(members);
        later.members.forEach((id, member) -> all.putIfAbsent(id, member.unwatched()));
        return new PostgresTableState(log, oid, functions, all, columns, labels);
    }
}
