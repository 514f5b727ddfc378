package dev.tidemark.source.mysql;

import dev.tidemark.contract.NumericContract;
import dev.tidemark.contract.TestSource;

class MysqlNumericContractIT extends NumericContract {

    @Override
    protected TestSource openSource() {
        return TestMysql.create();
    }
}
