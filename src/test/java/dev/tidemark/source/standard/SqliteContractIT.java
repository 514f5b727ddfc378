package dev.tidemark.source.standard;

class SqliteContractIT extends StandardContracts {
    @Override
    TestJdbc open() {
        return Engine.SQLITE.create();
    }
}
