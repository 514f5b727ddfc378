package dev.tidemark.capture.compare;

import dev.tidemark.capture.CaptureProvider;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.FullScan;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** COMPARE sees no change by itself, so each of its deltas is a comparison. It needs nothing but the right to read. */
@Component
class CompareCapture implements CaptureProvider {
    private static final String LOADED_NOTHING = "{\"withData\":false}";

    @Override
    public boolean serves(Source source, Delta delta) {
        return delta instanceof Delta.Compare;
    }

    @Override
    public Checked check(CapturedEntity entity, Relation relation) {
        return new Checked(entity.delta(), List.of());
    }

    @Override
    public Set<RunType> extraRunTypes() {
        return Set.of(RunType.REPEAT);
    }

    @Override
    public boolean canPin() {
        return true;
    }

    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        // The ledger is the position. The pointer only tells users which run brought it up to date.
        String pointer = "run-" + request.run();
        String load = request.position() == null ? "{}" : request.position().state();
        return switch (request.type()) {
            case INIT -> Plan.of(new Position(pointer, request.withData() ? "{}" : LOADED_NOTHING), "{}");
            case DELTA ->
                Plan.of(new Position(pointer, load), "{}").emptyIf(true).compared();
            case REPEAT ->
                Plan.of(null, "{}")
                        .resumableIf(false)
                        .emptyIf(request.repeatPosition() != null || load.equals(LOADED_NOTHING));
            default -> Plan.of(null, "{}");
        };
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        FullScan.read(subscription, request, writer);
        return plan;
    }
}
