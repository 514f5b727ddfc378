package dev.tidemark.capture.full;

import dev.tidemark.contract.CaptureContract;
import java.util.Set;

class NoneContractIT extends CaptureContract {

    @Override
    protected String delta() {
        return """
                {"method":"NONE"}""";
    }

    @Override
    protected Set<Feature> features() {
        return Set.of();
    }
}
