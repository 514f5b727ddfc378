package dev.tidemark.capture.pointer.dialect;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.pointer.guard.OpenTransaction;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a vendor must add to reading for pointers to work. Each is a Spring bean. */
public interface PointerDialect {

    /** @param doubt why this may not be the zone that writers use, if there is a reason */
    record ServerZone(ZoneId zone, @Nullable String doubt) {}

    boolean serves(Source source);

    /** Why {@link #openTransactions} would miss writers of this entity, with the remedy; empty if it sees them all. */
    Optional<String> blindSpot(CapturedEntity entity, Relation relation);

    /** Every transaction that is open now and may write the entity, whether it has written yet or not. */
    List<OpenTransaction> openTransactions(CapturedEntity entity);

    /**
     * The largest value of a column among the matching rows: one row, or with {@code rangeBy} one for each value of
     * that column, which then comes second. The largest value may be NULL where no row matches.
     */
    RowCursor largest(Snapshot snapshot, String column, @Nullable String rangeBy, List<Filter> filters);

    /** @param counted the pointer column, if a counter may fill it */
    default SourceIdentity identity(Snapshot snapshot, @Nullable String counted) {
        return SourceIdentity.UNKNOWN;
    }

    /** The zone of a session that sets none. Ours are pinned to UTC, so this is not theirs. */
    ServerZone zone(Source source);

    /** Whether an index finds the rows that match a filter on a pointer column. */
    boolean isIndexed(CapturedEntity entity, Relation relation, String column, List<Filter> range);

    /** What only the vendor's catalogue can tell about values that may arrive behind the pointer. */
    default List<String> lateValues(CapturedEntity entity, Relation relation) {
        return List.of();
    }

    /** What {@link #openTransactions} needs beyond reading. */
    default List<Privilege> guardPrivileges(Source source) {
        return List.of();
    }
}
