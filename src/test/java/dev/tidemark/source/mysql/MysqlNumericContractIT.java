package dev.tidemark.source.mysql;

import dev.tidemark.contract.NumericContract;
import dev.tidemark.contract.TestSource;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class MysqlNumericContractIT extends NumericContract {

    @Override
    protected TestSource openSource() {
        return TestMysql.create();
    }
}
