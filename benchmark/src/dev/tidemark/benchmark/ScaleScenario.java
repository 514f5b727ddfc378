package dev.tidemark.benchmark;

import java.util.Locale;

final class ScaleScenario implements Scenario {
    @Override
    public String description() {
        return "an initial load of ten times the rows, in the same heap";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Service service = lab.serviceOfTwo(lab.orders(lab.rows()), lab.orders(10 * lab.rows()), Deltas.TRIGGER);
        lab.race(
                "Load by size",
                load(service, "orders", lab.rows()),
                load(service, "larger", 10 * lab.rows()).alreadyWarm());
    }

    private static Contender load(Service service, String entity, long rows) {
        return service.load(String.format(Locale.ROOT, "%,d rows", rows), entity, rows);
    }
}
