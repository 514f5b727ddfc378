package dev.tidemark.source.mysql;

import dev.tidemark.contract.CaptureContract;
import dev.tidemark.contract.TestSource;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Tag;

/** Without the comparison, which would make up for a change that the log's reader has missed. */
@Tag("slow")
class MysqlLogContractIT extends CaptureContract {
    @Override
    protected TestSource openSource() {
        return TestMysql.create().withBinaryLog();
    }

    @Override
    protected String delta() {
        return """
            {"method":"LOG","reconcile":false}""";
    }

    @Override
    protected Set<Feature> features() {
        return EnumSet.of(Feature.DELTAS, Feature.DELETES, Feature.WHOLE_TRANSACTIONS, Feature.REPEAT);
    }
}
