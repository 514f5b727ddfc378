package dev.tidemark.benchmark;

import java.util.ArrayList;
import java.util.List;

final class DeltaScenario implements Scenario {
    private static final int CHANGES_A_TRANSACTION = 1000;

    @Override
    public String description() {
        return "half as many changes as rows by TRIGGER, against Debezium's streaming";
    }

    @Override
    public void run(Lab lab) throws Exception {
        long transactions = lab.rows() / 2 / CHANGES_A_TRANSACTION;
        long changes = transactions * CHANGES_A_TRANSACTION;
        Database source = lab.orders(lab.rows());
        Service service = lab.service(source);
        service.entity("orders", "orders", Deltas.TRIGGER);
        List<String> readers = new ArrayList<>();
        for (int round = 0; round <= lab.rounds(); round++) {
            readers.add(service.follow("orders", "reader" + round));
        }
        Contender debezium = Debezium.stream(lab, source, changes);
        source.psql("-v", "txns=" + transactions, "-f", "benchmark/sql/changes.sql");
        source.execute("VACUUM ANALYZE orders");
        lab.race(
                "Delta",
                debezium,
                Contender.of(
                                "Tidemark, TRIGGER",
                                changes,
                                round -> service.delta(readers.get(round) + "/delta", changes))
                        .in(service.process()));
    }
}
