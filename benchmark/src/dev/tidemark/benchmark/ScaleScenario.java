package dev.tidemark.benchmark;

import java.util.Locale;

final class ScaleScenario implements Scenario {
    @Override
    public String description() {
        return "an initial load of ten times the rows, in the same heap";
    }

    @Override
    public void run(Lab lab) throws Exception {
        lab.race("Initial load", load(lab, lab.rows()), load(lab, 10 * lab.rows()));
    }

    private static Contender load(Lab lab, long rows) throws Exception {
        Service service = lab.service(lab.orders(rows));
        service.entity("orders", "orders", Deltas.TRIGGER);
        return service.load(String.format(Locale.ROOT, "%,d rows", rows), "orders", rows);
    }
}
