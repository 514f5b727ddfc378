package dev.tidemark.source.standard;

import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The contract on a server of your own, which {@code .ci/contract} names. It makes and drops tables named orders_*. */
@EnabledIfEnvironmentVariable(named = "CONTRACT_URL", matches = "jdbc:.+")
class OwnServerContractIT extends StandardContracts {
    @Override
    TestJdbc open() {
        return new TestJdbc(
                System.getenv("CONTRACT_URL"), System.getenv("CONTRACT_USER"), System.getenv("CONTRACT_PASSWORD"));
    }
}
