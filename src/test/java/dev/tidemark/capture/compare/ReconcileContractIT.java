package dev.tidemark.capture.compare;

import dev.tidemark.contract.CaptureContract;
import java.util.EnumSet;
import java.util.Set;

class ReconcileContractIT extends CaptureContract {

    @Override
    protected String delta() {
        return "{\"method\":\"NUMERIC\",\"field\":\"seq\"}";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.DELETES, Feature.POINTER, Feature.REPEAT, Feature.RECONCILE);
    }
}
