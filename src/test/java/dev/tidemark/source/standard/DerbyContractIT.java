package dev.tidemark.source.standard;

class DerbyContractIT extends StandardContracts {
    @Override
    TestJdbc open() {
        return Engine.DERBY.create();
    }
}
