package dev.tidemark.capture.compare;

import dev.tidemark.contract.CaptureContract;
import java.util.EnumSet;
import java.util.Set;

class CompareContractIT extends CaptureContract {

    @Override
    protected String delta() {
        return "{\"method\":\"COMPARE\"}";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.DELETES, Feature.REPEAT);
    }
}
