package dev.tidemark.contract;

import java.util.EnumSet;
import java.util.Set;

/** The contract for NUMERIC alone, on any vendor: a comparison would hide its faults. */
public abstract class NumericContract extends CaptureContract {

    @Override
    protected String delta() {
        return """
                {"method":"NUMERIC","field":"seq","reconcile":false}""";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.POINTER, Feature.REPEAT);
    }
}
