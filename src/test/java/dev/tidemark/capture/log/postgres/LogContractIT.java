package dev.tidemark.capture.log.postgres;

import dev.tidemark.contract.CaptureContract;
import dev.tidemark.contract.TestSource;
import java.util.EnumSet;
import java.util.Set;

class LogContractIT extends CaptureContract {
    @Override
    protected TestSource openSource() {
        return TestSource.postgres(db, db.settings().withUnboundedSlot());
    }

    @Override
    protected String delta() {
        return """
            {"method":"LOG"}""";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(
                Feature.DELTAS, Feature.DELETES, Feature.WHOLE_TRANSACTIONS, Feature.SOURCE_TIME, Feature.REPEAT);
    }
}
