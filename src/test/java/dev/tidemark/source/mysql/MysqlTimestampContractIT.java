package dev.tidemark.source.mysql;

import dev.tidemark.contract.TestSource;
import dev.tidemark.contract.TimestampContract;

class MysqlTimestampContractIT extends TimestampContract {

    @Override
    protected TestSource openSource() {
        return TestMysql.create();
    }
}
