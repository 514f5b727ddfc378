package dev.tidemark.benchmark;

final class LoadScenario implements Scenario {
    @Override
    public String description() {
        return "an initial load, against COPY and Debezium's snapshot";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(lab.rows());
        Service service = lab.service(source);
        service.entity("orders", "orders", Deltas.TRIGGER);
        lab.race(
                "Initial load",
                source.copy("orders", lab.rows()),
                service.load("Tidemark", "orders", lab.rows()),
                service.load("Tidemark, zstd, decoded by curl", "orders", lab.rows(), "--compressed"),
                Debezium.snapshot(source, lab.rows()));
    }
}
