package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.contract.CaptureContract;
import java.util.EnumSet;
import java.util.Set;

class TriggerContractIT extends CaptureContract {

    @Override
    protected String delta() {
        return """
                {"method":"TRIGGER"}""";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.DELETES, Feature.SOURCE_TIME, Feature.REPEAT);
    }
}
