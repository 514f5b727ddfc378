package dev.tidemark.benchmark;

import java.util.Locale;

final class ParallelScenario implements Scenario {
    private static final int READERS = 8;

    @Override
    public String description() {
        return READERS + " initial loads at once, against one";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Service service = lab.service(lab.orders(lab.rows()));
        service.entity("orders", "orders", Deltas.TRIGGER);
        Contender alone = service.load("1 subscription", "orders", lab.rows());
        Contender together = service.loadsAtOnce(READERS, "orders", lab.rows());
        lab.race("Loads of one table", alone, together)
                .speed(together.name(), alone.name())
                .ifPresent(speed -> System.out.printf(
                        Locale.ROOT, "%n- %s: %.1f times the time of one%n", together.name(), READERS / speed));
    }
}
