package dev.tidemark.source.odp;

import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Full reads, which leave SAP's queue alone. SAP shares no view between requests, so each read has its own. */
record OdpSnapshot(OdpSource source, EntitySet set, Cancellation cancellation) implements Snapshot {

    @Override
    public Relation relation() {
        return set.relation();
    }

    @Override
    public @Nullable Long estimateRows(List<Filter> filters) {
        return null;
    }

    @Override
    public RowCursor read(Selection selection) {
        return new FullRead(source, set, selection, cancellation);
    }

    @Override
    public void close() {}
}
