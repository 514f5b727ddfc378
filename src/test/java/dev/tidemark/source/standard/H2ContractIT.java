package dev.tidemark.source.standard;

class H2ContractIT extends StandardContracts {
    @Override
    TestJdbc open() {
        return Engine.H2.create();
    }
}
