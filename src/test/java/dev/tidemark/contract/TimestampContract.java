package dev.tidemark.contract;

import java.util.EnumSet;
import java.util.Set;

/** The contract for TIMESTAMP alone, on any vendor: a comparison would hide its faults. */
public abstract class TimestampContract extends CaptureContract {

    @Override
    protected String delta() {
        return """
                {"method":"TIMESTAMP","field":"changed_at","reconcile":false}""";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.POINTER, Feature.REPEAT, Feature.SOURCE_TIME);
    }
}
