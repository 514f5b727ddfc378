package dev.tidemark.capture.full;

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
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

@Component
class FullCapture implements CaptureProvider {
    private static final Position LOADED = new Position("loaded", "{}");

    @Override
    public boolean serves(Source source, Delta delta) {
        return delta instanceof Delta.None;
    }

    @Override
    public Checked check(CapturedEntity entity, Relation relation) {
        return new Checked(entity.delta(), List.of());
    }

    @Override
    public boolean canPin() {
        return true;
    }

    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        return Plan.of(request.type() == RunType.INIT ? LOADED : null, "{}").emptyIf(request.type() == RunType.DELTA);
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        FullScan.read(subscription, request, writer);
        return plan;
    }
}
