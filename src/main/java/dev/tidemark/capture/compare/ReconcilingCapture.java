package dev.tidemark.capture.compare;

import dev.tidemark.capture.CaptureProvider;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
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
class ReconcilingCapture implements CaptureProvider {
    private final PointerCapture pointer;
    private final JdbcClient state;

    ReconcilingCapture(PointerCapture pointer, JdbcClient state) {
        this.pointer = pointer;
        this.state = state;
    }

    @Override
    public boolean serves(Source source, Delta delta) {
        return delta.reconciles() && delta.method().isPointer() && pointer.supports(source);
    }

    @Override
    public Checked check(CapturedEntity entity, Relation relation) {
        return pointer.check(entity, relation);
    }

    @Override
    public Set<RunType> extraRunTypes() {
        return Set.of(RunType.REPEAT, RunType.RECONCILE);
    }

    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        Planning planning = pointer.plan(subscription, forPointer(request), memo);
        // Even a load with no rows has to be read, since that makes the ledger.
        return request.type() == RunType.INIT && planning instanceof Plan plan ? plan.emptyIf(false) : planning;
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        Function<RunWriter, Plan> read = to -> pointer.read(subscription, request, plan, to);
        if (request.type() == RunType.FULL && request.position() == null) {
            return read.apply(writer);
        }
        Ledger ledger = new Ledger(state, subscription, request, writer);
        return switch (request.type()) {
            case INIT -> ledger.load(read);
            case DELTA -> ledger.record(read);
            case REPEAT, FULL -> ledger.show(read);
            case RECONCILE -> {
                ledger.compare((part, to) -> pointer.read(part, forPointer(request), plan, to));
                yield plan;
            }
        };
    }

    /** To the pointer, RECONCILE is a FULL run. */
    private static CaptureRequest forPointer(CaptureRequest request) {
        return request.type() == RunType.RECONCILE
                ? new CaptureRequest(
                        request.run(),
                        RunType.FULL,
                        request.position(),
                        null,
                        true,
                        List.of(),
                        null,
                        null,
                        request.fence())
                : request;
    }

    @Override
    public Position positionAt(CapturedSubscription subscription, String typed) {
        return pointer.positionAt(subscription, typed);
    }

    @Override
    public List<Privilege> authorization(CapturedEntity entity) {
        return pointer.authorization(entity);
    }
}
