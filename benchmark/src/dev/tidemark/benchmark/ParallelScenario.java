package dev.tidemark.benchmark;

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
        lab.race(
                "Initial load",
                service.load("1 subscription", "orders", lab.rows()),
                service.loadsAtOnce(READERS, "orders", lab.rows()));
    }
}
