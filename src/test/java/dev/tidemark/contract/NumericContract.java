package dev.tidemark.contract;

import java.util.EnumSet;
import java.util.Set;

/** The contract for NUMERIC, on any vendor. */
public abstract class NumericContract extends CaptureContract {

    @Override
    protected String delta() {
        return """
                {"method":"NUMERIC","field":"seq"}""";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.POINTER, Feature.REPEAT);
    }
}
