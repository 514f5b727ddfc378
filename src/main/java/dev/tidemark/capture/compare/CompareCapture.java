package dev.tidemark.capture.compare;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.capture.Demand;
import dev.tidemark.capture.Extractor;
import dev.tidemark.capture.Feed;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RowSink;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.WholeRead;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds changes in any source by reading all of it. It needs nothing but the right to read. */
@Component
class CompareCapture implements Capture {
    private static final String LOADED_NOTHING = "{\"withData\":false}";

    private final JdbcClient state;

    CompareCapture(JdbcClient state) {
        this.state = state;
    }

    @Override
    public boolean serves(Source source, DeltaSpec delta) {
        return delta.method() == DeltaMethod.COMPARE;
    }

    @Override
    public Checked check(Extractor extractor, Relation relation) {
        return new Checked(extractor.delta(), List.of());
    }

    @Override
    public Set<RunType> extraRunTypes() {
        return Set.of(RunType.REPEAT);
    }

    @Override
    public Planning plan(Feed feed, Demand demand, @Nullable String memo) {
        // The ledger is the position. The pointer only tells users which run brought it up to date.
        String pointer = "run-" + demand.run();
        String load = demand.position() == null ? "{}" : demand.position().state();
        return switch (demand.type()) {
            case INIT -> Plan.of(new Position(pointer, demand.withData() ? "{}" : LOADED_NOTHING), "{}");
            case DELTA -> Plan.of(new Position(pointer, load), "{}");
            case REPEAT ->
                Plan.of(null, "{}")
                        .resumableIf(false)
                        .emptyIf(demand.repeatPosition() == null && load.equals(LOADED_NOTHING));
            default -> Plan.of(null, "{}");
        };
    }

    @Override
    public Plan read(Feed feed, Demand demand, Plan plan, RowSink sink) {
        Function<RowSink, Plan> readAll = to -> {
            WholeRead.read(feed, demand, to);
            return plan;
        };
        if (demand.type() == RunType.FULL && demand.position() == null) {
            return readAll.apply(sink);
        }
        Ledger ledger = new Ledger(state, feed, demand, sink);
        if (demand.type() == RunType.INIT) {
            return ledger.load(readAll);
        }
        if (demand.type() == RunType.FULL || (demand.type() == RunType.REPEAT && demand.repeatPosition() == null)) {
            return ledger.show(readAll);
        }
        try (Snapshot snapshot = feed.source().snapshot(feed.extractor().origin(), sink.cancellation())) {
            Comparison.Scan scan = (part, to) -> WholeRead.read(snapshot, part, demand, to);
            if (demand.type() == RunType.REPEAT) {
                ledger.repeat(scan);
            } else {
                ledger.compare(scan);
            }
        }
        return plan;
    }
}
