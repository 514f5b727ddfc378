package dev.tidemark.capture.postgres;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Filter;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The DDL that changes what an entity delivers without any row being written, so that neither a trigger nor the log tells of it. */
public final class SilentChanges {
    /** A hash of each of the {@code {views}}, by oid. A view's stored form holds positions in its text, which mean nothing. */
    public static final String VIEWS = """
        (SELECT coalesce(json_object_agg(ev_class, hashtextextended(
                    (SELECT relnamespace::regnamespace || '.' || relname FROM pg_class WHERE oid = ev_class)
                    || regexp_replace(ev_action::text, ':(location|stmt_location|stmt_len) -?[0-9]+', '', 'g'), 0)), '{}')
         FROM pg_rewrite WHERE ev_class = ANY ({views}) AND rulename = '_RETURN')""";

    /** The {@link ColumnVersion}s of the table {@code ids[1]}, by name. */
    public static final String COLUMNS = """
        (SELECT coalesce(json_object_agg(attname, json_build_object(
                    'identity', concat(attnum, (SELECT '.' || oid FROM pg_attrdef
                                                WHERE attgenerated = 'v' AND (adrelid, adnum) = (attrelid, attnum))),
                    'type', atttypid::bigint, 'version', xmin::text::bigint)), '{}')
         FROM pg_attribute WHERE attrelid = ids[1] AND attnum > 0 AND NOT attisdropped)""";

    /** A hash of each label of the enums that the table {@code ids[1]} uses, by oid. */
    public static final String LABELS = """
        (SELECT coalesce(json_object_agg(oid, hashtext(enumlabel)), '{}') FROM pg_enum
         WHERE enumtypid = ANY (ARRAY(
             SELECT unnest((SELECT ARRAY[oid, typelem, typbasetype] FROM pg_type WHERE oid = atttypid))
             FROM pg_attribute WHERE attrelid = ids[1] AND atttypid >= 16384)))""";

    private final CapturedSubscription subscription;
    private final WatchedTables watched;

    public SilentChanges(CapturedSubscription subscription) {
        this.subscription = subscription;
        watched = WatchedTables.of(subscription.entity());
    }

    public static void requireSameViews(Map<Long, Long> before, Map<Long, Long> now) {
        if (!before.equals(now)) {
            throw ProblemCode.NEEDS_REINIT.because("A view that the entity reads was redefined, renamed or dropped.");
        }
    }

    public static void requireSameLabels(String table, Map<Long, Integer> before, Map<Long, Integer> now) {
        before.forEach((label, hash) -> {
            if (!now.getOrDefault(label, hash).equals(hash)) {
                throw ProblemCode.NEEDS_REINIT.because(
                        "A value of an enum in " + table + " was renamed, which changes rows without writing them.");
            }
        });
    }

    /** A load could not cure a missing column, so that is no gap. */
    public void requireNeededColumns(String table, Map<String, ColumnVersion> now) {
        for (String column : needed(table)) {
            if (!now.containsKey(column)) {
                throw BaseTableProblems.missingColumn(column, table);
            }
        }
    }

    /** @param rewritten whether a file is new. Alone that is VACUUM FULL, CLUSTER or TRUNCATE; with an altered column it may be ALTER TYPE ... USING */
    public void requireSameValues(
            String table, Map<String, ColumnVersion> before, Map<String, ColumnVersion> now, boolean rewritten) {
        before.forEach((column, was) -> {
            ColumnVersion is = now.get(column);
            if (is == null || !matters(table, column)) {
                return;
            }
            if (!is.identity().equals(was.identity())) {
                throw ProblemCode.NEEDS_REINIT.because(
                        "The column '" + column + "' of " + table + " was replaced by another of that name.");
            }
            if (rewritten && is.version() != was.version()) {
                throw ProblemCode.NEEDS_REINIT.because("The column '" + column + "' of " + table
                        + " was altered and the table rewritten, which can change values unseen.");
            }
        });
    }

    /** The columns that keys, joins and filters read. */
    public Set<String> needed(String table) {
        Set<String> needed = new TreeSet<>(watched.neededColumns(table));
        if (watched.plain()) {
            Stream.concat(subscription.filters().stream(), subscription.entity().delta().deletion().stream())
                    .flatMap(Filter::fields)
                    .forEach(needed::add);
        }
        return needed;
    }

    /** Which of its tables' columns a view uses is not known. */
    private boolean matters(String table, String column) {
        return !watched.plain()
                || subscription.columns().isEmpty()
                || subscription.columns().contains(column)
                || needed(table).contains(column);
    }
}
