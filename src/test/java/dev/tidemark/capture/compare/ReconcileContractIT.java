package dev.tidemark.capture.compare;

import dev.tidemark.contract.CaptureContract;
import java.util.EnumSet;
import java.util.Set;

class ReconcileContractIT extends CaptureContract {

    @Override
    protected String delta() {
        return "{\"method\":\"NUMERIC\",\"field\":\"seq\",\"reconcile\":true}";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.POINTER, Feature.REPEAT, Feature.RECONCILE);
    }
}
