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
class CompareCapture implements CaptureProvider {
    private static final String LOADED_NOTHING = "{\"withData\":false}";

    private final JdbcClient state;

    CompareCapture(JdbcClient state) {
        this.state = state;
    }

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
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        // The ledger is the position. The pointer only tells users which run brought it up to date.
        String pointer = "run-" + request.run();
        String load = request.position() == null ? "{}" : request.position().state();
        return switch (request.type()) {
            case INIT -> Plan.of(new Position(pointer, request.withData() ? "{}" : LOADED_NOTHING), "{}");
            case DELTA -> Plan.of(new Position(pointer, load), "{}");
            case REPEAT ->
                Plan.of(null, "{}")
                        .resumableIf(false)
                        .emptyIf(request.repeatPosition() == null && load.equals(LOADED_NOTHING));
            default -> Plan.of(null, "{}");
        };
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        Function<RunWriter, Plan> readAll = to -> {
            FullScan.read(subscription, request, to);
            return plan;
        };
        if (request.type() == RunType.FULL && request.position() == null) {
            return readAll.apply(writer);
        }
        Ledger ledger = new Ledger(state, subscription, request, writer);
        if (request.type() == RunType.INIT) {
            return ledger.load(readAll);
        }
        if (request.type() == RunType.FULL || (request.type() == RunType.REPEAT && request.repeatPosition() == null)) {
            return ledger.show(readAll);
        }
        try (Snapshot snapshot =
                subscription.source().snapshot(subscription.entity().origin(), writer.cancellation())) {
            Comparison.Scan scan = (part, to) -> FullScan.read(snapshot, part, request, to);
            if (request.type() == RunType.REPEAT) {
                ledger.repeat(scan);
            } else {
                ledger.compare(scan);
            }
        }
        return plan;
    }
}
