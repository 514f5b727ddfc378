package dev.tidemark.source.mysql;

import dev.tidemark.contract.CaldayContract;
import dev.tidemark.contract.TestSource;

class MysqlCaldayContractIT extends CaldayContract {

    @Override
    protected TestSource openSource() {
        return TestMysql.create();
    }
}
