package dev.tidemark.capture.pointer.standard;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.pointer.dialect.PointerDialect;
import dev.tidemark.capture.pointer.guard.OpenTransaction;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import dev.tidemark.source.standard.StandardSnapshot;
import dev.tidemark.source.standard.StandardSource;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** JDBC shows no open transactions, so these pointers have no guard, and a comparison finds what commits late. */
@Component
class StandardPointers implements PointerDialect {
    @Override
    public boolean serves(Source source) {
        return source instanceof StandardSource;
    }

    @Override
    public Optional<String> blindSpot(CapturedEntity entity, Relation relation) {
        return Optional.of("The guard is OFF: Tidemark cannot see the open transactions of "
                + entity.source().vendor()
                + ", so a row that commits late is lost. Set delta.safetyUpper above the longest transaction.");
    }

    /** Never asked, since the blind spot turns the guard off. */
    @Override
    public List<OpenTransaction> openTransactions(CapturedEntity entity) {
        throw new UnsupportedOperationException();
    }

    @Override
    public RowCursor largest(Snapshot snapshot, String column, @Nullable String rangeBy, List<Filter> filters) {
        return ((StandardSnapshot) snapshot).largest(column, rangeBy, filters);
    }

    /** A server tells only its present offset. Taking that for its zone would lose an hour when summer time ends. */
    @Override
    public ServerZone zone(Source source) {
        ZoneOffset offset = ((StandardSource) source).offset();
        if (!offset.equals(ZoneOffset.UTC)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "The source's clock is at " + offset
                            + " now, but it does not name its zone. Set delta.zone to that of its writers, such as Europe/Berlin.");
        }
        return new ServerZone(ZoneId.of("UTC"), "The source's clock shows UTC now, but it does not name its zone.");
    }

    /** Under a view or query this cannot be told. */
    @Override
    public boolean isIndexed(CapturedEntity entity, Relation relation, String column, List<Filter> range) {
        String rangeBy = Delta.Pointer.of(entity).rangeBy();
        return relation.kind() != Relation.Kind.TABLE
                || ((StandardSource) entity.source())
                        .isIndexed(relation, rangeBy == null ? List.of(column) : List.of(rangeBy, column));
    }
}
