package dev.tidemark.capture;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.Versions;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Lineage;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One subscription as a capture needs it.
 *
 * @param id the subscription's row in the state database; a new PUT after a DELETE gets another
 * @param name the prefixed name that a DBA sees in the source, at most 160 characters
 * @param columns the projection, keys included; empty for all columns, future ones too
 * @param maskedFor the lineage that a run's masks were checked against; null if there are none
 * @param masks for a capture that stores values before a run reads them
 */
public record CapturedSubscription(
        long id,
        String name,
        String subscriber,
        CapturedEntity entity,
        List<String> columns,
        List<Filter> filters,
        @Nullable Lineage maskedFor,
        Versions versions,
        Map<String, Mask> masks) {

    public CapturedSubscription(
            long id,
            String name,
            String subscriber,
            CapturedEntity entity,
            List<String> columns,
            List<Filter> filters) {
        this(id, name, subscriber, entity, columns, filters, null, Versions.LATEST, Map.of());
    }

    public Source source() {
        return entity.source();
    }

    public CapturedSubscription of(CapturedEntity other) {
        return new CapturedSubscription(id, name, subscriber, other, columns, filters, maskedFor, versions, masks);
    }

    public CapturedSubscription selecting(List<String> others) {
        return new CapturedSubscription(id, name, subscriber, entity, others, filters, maskedFor, versions, masks);
    }

    public CapturedSubscription withMasks(Map<String, Mask> applied, @Nullable Lineage lineage) {
        return new CapturedSubscription(id, name, subscriber, entity, columns, filters, lineage, versions, applied);
    }

    /** The names to deliver from a snapshot. The masks were checked before it locked the source, so a change since then ends the read. */
    public List<String> columnsOf(Snapshot snapshot) {
        if (maskedFor != null && !maskedFor.equals(snapshot.lineage())) {
            throw ProblemCode.INTERRUPTED.because("The source's columns changed as the read began. Ask again.");
        }
        return columnsOf(snapshot.relation());
    }

    /** The names to deliver, in the source's order. A column that has gone is left out, unless it is a key. */
    public List<String> columnsOf(Relation relation) {
        List<String> present = Column.names(relation.columns());
        for (String key : entity.key()) {
            if (!present.contains(key)) {
                throw ProblemCode.SOURCE_ERROR.because(
                        "The key column '" + key
                                + "' is gone from the source. Restore it, or drop the subscriptions and define the entity again.");
            }
        }
        return columns.isEmpty()
                ? present
                : present.stream().filter(columns::contains).toList();
    }
}
