package dev.tidemark.source.mysql;

import dev.tidemark.contract.CaldayContract;
import dev.tidemark.contract.TestSource;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class MysqlCaldayContractIT extends CaldayContract {

    @Override
    protected TestSource openSource() {
        return TestMysql.create();
    }
}
