package dev.tidemark.capture.pointer;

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
import dev.tidemark.capture.pointer.dialect.PointerDialect;
import dev.tidemark.capture.pointer.guard.GuardSettings;
import dev.tidemark.capture.pointer.plan.PointerPlanner;
import dev.tidemark.capture.pointer.plan.PointerRange;
import dev.tidemark.capture.pointer.plan.PointerState;
import dev.tidemark.capture.pointer.read.PointerReader;
import dev.tidemark.capture.pointer.watermark.Watermark;
import dev.tidemark.capture.pointer.watermark.WatermarkFormat;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Row;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** NUMERIC, CALDAY and TIMESTAMP, on every vendor that has a {@link PointerDialect}. */
@Component
class PointerCapture implements CaptureProvider {
    private final List<PointerDialect> dialects;
    private final GuardSettings settings;

    PointerCapture(List<PointerDialect> dialects, GuardSettings settings) {
        this.dialects = dialects;
        this.settings = settings;
    }

    @Override
    public boolean serves(Source source, Delta delta) {
        return delta instanceof Delta.Pointer && dialects.stream().anyMatch(dialect -> dialect.serves(source));
    }

    @Override
    public Checked check(CapturedEntity entity, Relation relation) {
        return new PointerCheck(dialect(entity.source()), entity, relation).check();
    }

    @Override
    public Set<RunType> extraRunTypes() {
        return Set.of(RunType.REPEAT);
    }

    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        return new PointerPlanner(dialect(subscription.source()), settings, subscription, request).plan(memo);
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        try (Snapshot snapshot =
                subscription.source().snapshot(subscription.entity().origin(), writer.cancellation())) {
            return plan.warning(
                    new PointerReader(snapshot, subscription, request).read(PointerRange.read(plan.bounds()), writer));
        }
    }

    @Override
    public void scan(
            CapturedSubscription subscription,
            CaptureRequest request,
            @Nullable Plan delta,
            RunWriter writer,
            Consumer<Row> waiting) {
        try (Snapshot snapshot =
                subscription.source().snapshot(subscription.entity().origin(), writer.cancellation())) {
            Watermark upper =
                    delta == null ? null : PointerRange.read(delta.bounds()).to();
            new PointerReader(snapshot, subscription, request.asFull()).scan(upper, writer, waiting);
        }
    }

    @Override
    public Position positionAt(CapturedSubscription subscription, String pointer) {
        WatermarkFormat format = WatermarkFormat.of(Delta.Pointer.of(subscription.entity()));
        return PointerState.startingAt(format.parse("The pointer", pointer)).position(format);
    }

    @Override
    public List<Privilege> authorization(CapturedEntity entity) {
        Source source = entity.source();
        return !Delta.Pointer.of(entity).guard() ? List.of() : dialect(source).guardPrivileges(source);
    }

    private PointerDialect dialect(Source source) {
        return dialects.stream()
                .filter(dialect -> dialect.serves(source))
                .findFirst()
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                        "The " + source.vendor() + " connection '" + source.name() + "' offers no pointers."));
    }
}
