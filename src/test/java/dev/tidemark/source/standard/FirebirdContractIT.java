package dev.tidemark.source.standard;

class FirebirdContractIT extends StandardContracts {
    @Override
    TestJdbc open() {
        return Engine.FIREBIRD.create();
    }
}
