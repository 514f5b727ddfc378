package dev.tidemark.contract;

import java.util.EnumSet;
import java.util.Set;

/** The contract for TIMESTAMP, on any vendor. */
public abstract class TimestampContract extends CaptureContract {

    @Override
    protected String delta() {
        return """
                {"method":"TIMESTAMP","field":"changed_at"}""";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.POINTER, Feature.REPEAT, Feature.SOURCE_TIME);
    }
}
