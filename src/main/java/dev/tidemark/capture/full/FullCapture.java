package dev.tidemark.capture.full;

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
import dev.tidemark.source.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

@Component
class FullCapture implements Capture {
    private static final Position LOADED = new Position("loaded", "{}");

    @Override
    public boolean serves(Source source, DeltaSpec delta) {
        return delta.method() == DeltaMethod.NONE;
    }

    @Override
    public Checked check(Extractor extractor, Relation relation) {
        return new Checked(extractor.delta(), List.of());
    }

    @Override
    public Planning plan(Feed feed, Demand demand, @Nullable String memo) {
        return Plan.of(demand.type() == RunType.INIT ? LOADED : null, "{}").emptyIf(demand.type() == RunType.DELTA);
    }

    @Override
    public Plan read(Feed feed, Demand demand, Plan plan, RowSink sink) {
        WholeRead.read(feed, demand, sink);
        return plan;
    }
}
