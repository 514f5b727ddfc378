package dev.tidemark.source.mysql;

import dev.tidemark.contract.CaptureContract;
import dev.tidemark.contract.TestSource;
import java.util.EnumSet;
import java.util.Set;

class MysqlTriggerContractIT extends CaptureContract {

    @Override
    protected TestSource openSource() {
        return TestMysql.create();
    }

    @Override
    protected String delta() {
        return """
                {"method":"TRIGGER","reconcile":false}""";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.DELETES, Feature.SOURCE_TIME, Feature.REPEAT);
    }
}
