package dev.tidemark.sink.postgres;

import dev.tidemark.sink.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A transaction that overflows the server's lock table fails, and so does every other that needs a lock then. */
final class LockBudget {
    private static final String ROOM =
            "SELECT current_setting('max_locks_per_transaction')::bigint * current_setting('max_connections')::bigint";

    /** Our own lock, and one for each partition and index. Long values take two more, and may be yet to come. */
    private static final String NEEDS = """
        SELECT name, 1 + coalesce((
          SELECT sum(1 + (SELECT count(*) FROM pg_index WHERE indrelid = c.oid)
                       + CASE WHEN reltoastrelid = 0 THEN 0 WHEN pg_relation_size(reltoastrelid) = 0 THEN 1 ELSE 2 END)
          FROM pg_class c
          WHERE oid = ANY (ARRAY(WITH RECURSIVE tree(id) AS (
            SELECT to_regclass(name)::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id) TABLE tree))), 0)
        FROM unnest(?::text[]) name""";

    private LockBudget() {}

    /** Cuts the commits, in their order, into as few transactions as have room. A table's further runs need no lock. */
    static List<List<Sink.Commit>> batches(
            WarehouseSession session, List<Sink.Commit> commits, Function<Sink.Commit, TableName> tableOf) {
        String[] tables = commits.stream()
                .map(tableOf)
                .map(TableName::toString)
                .distinct()
                .toArray(String[]::new);
        Map<String, Long> needs =
                session
                        .catalogue(NEEDS, (row, n) -> Map.entry(row.getString(1), row.getLong(2)), (Object) tables)
                        .stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum, HashMap::new));
        long room = Long.parseLong(session.strings(ROOM).get(0));

        List<List<Sink.Commit>> batches = new ArrayList<>();
        long left = 0;
        for (Sink.Commit commit : commits) {
            long locks = Objects.requireNonNullElse(
                    needs.remove(tableOf.apply(commit).toString()), 0L);
            if (locks > 0 && locks > left) {
                batches.add(new ArrayList<>());
                left = room;
            }
            batches.get(batches.size() - 1).add(commit);
            left -= locks;
        }
        return batches;
    }
}
