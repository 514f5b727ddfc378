package dev.tidemark.capture.compare;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.capture.Demand;
import dev.tidemark.capture.Extractor;
import dev.tidemark.capture.Feed;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RowSink;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.pointer.PointerCapture;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** A pointer with a ledger of what it has sent, so that a RECONCILE run can find what the pointer cannot see. */
@Component
class ReconcilingCapture implements Capture {
    private final PointerCapture pointer;
    private final JdbcClient state;

    ReconcilingCapture(PointerCapture pointer, JdbcClient state) {
        this.pointer = pointer;
        this.state = state;
    }

    @Override
    public boolean serves(Source source, DeltaSpec delta) {
        return delta.reconciles() && delta.method().isPointer() && pointer.supports(source);
    }

    @Override
    public Checked check(Extractor extractor, Relation relation) {
        return pointer.check(extractor, relation);
    }

    @Override
    public Set<RunType> extraRunTypes() {
        return Set.of(RunType.REPEAT, RunType.RECONCILE);
    }

    @Override
    public Planning plan(Feed feed, Demand demand, @Nullable String memo) {
        Planning planning = pointer.plan(feed, forPointer(demand), memo);
        // Even a load with no rows has to be read, since that makes the ledger.
        return demand.type() == RunType.INIT && planning instanceof Plan plan ? plan.emptyIf(false) : planning;
    }

    @Override
    public Plan read(Feed feed, Demand demand, Plan plan, RowSink sink) {
        Function<RowSink, Plan> read = to -> pointer.read(feed, demand, plan, to);
        if (demand.type() == RunType.FULL && demand.position() == null) {
            return read.apply(sink);
        }
        Ledger ledger = new Ledger(state, feed, demand, sink);
        return switch (demand.type()) {
            case INIT -> ledger.load(read);
            case DELTA -> ledger.record(read);
            case REPEAT, FULL -> ledger.show(read);
            case RECONCILE -> {
                ledger.compare((part, to) -> pointer.read(part, forPointer(demand), plan, to));
                yield plan;
            }
        };
    }

    /** To the pointer, RECONCILE is a FULL run. */
    private static Demand forPointer(Demand demand) {
        return demand.type() == RunType.RECONCILE
                ? new Demand(
                        demand.run(),
                        RunType.FULL,
                        demand.position(),
                        null,
                        true,
                        List.of(),
                        null,
                        null,
                        demand.fence())
                : demand;
    }

    @Override
    public Position positionAt(Feed feed, String typed) {
        return pointer.positionAt(feed, typed);
    }

    @Override
    public List<Privilege> authorization(Extractor extractor) {
        return pointer.authorization(extractor);
    }
}
