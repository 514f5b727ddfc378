package dev.tidemark.benchmark;

import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;

final class EncryptedScenario implements Scenario {
    @Override
    public String description() {
        return "an encrypted spill, against a plain one";
    }

    @Override
    public void run(Lab lab) throws Exception {
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        Database source = lab.orders(lab.rows());
        Service plain = lab.service(source);
        Service encrypted = lab.service(
                source,
                "--tidemark.spill.keys.k1=" + Base64.getEncoder().encodeToString(key),
                "--tidemark.spill.active-key=k1");
        for (Service service : List.of(plain, encrypted)) {
            service.entity("orders", "orders", Deltas.NONE);
        }
        lab.race(
                "Load into the spill",
                plain.load("Plain", "orders", lab.rows()),
                encrypted.load("Encrypted", "orders", lab.rows()));
        for (Service service : List.of(plain, encrypted)) {
            service.delta("/subscriptions/orders/reader/delta", lab.rows());
        }
        lab.race(
                "Recovery from the spill",
                RecoveryScenario.recovery(lab, plain, "Plain", ""),
                RecoveryScenario.recovery(lab, encrypted, "Encrypted", ""));
    }
}
