package dev.tidemark.benchmark;

final class MirrorScenario implements Scenario {
    private static final String SUBSCRIPTION = "/subscriptions/orders/mirror";
    private static final String DIGEST = "SELECT count(*) || ' ' || sum(hashtextextended(o::text, 0)) FROM orders o";

    @Override
    public String description() {
        return "an initial load into a mirror table, against COPY piped into the same table";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(lab.rows());
        Warehouse warehouse = Warehouse.of(lab, source);
        Database target = warehouse.database();
        Service service = warehouse.service();
        service.put(SUBSCRIPTION, "{}");
        service.put(SUBSCRIPTION + "/target", "{\"kind\":\"TABLE\",\"connection\":\"dwh\",\"table\":\"orders\"}");
        String pipe = "\\copy orders FROM PROGRAM '\"%s\" -X -d %s -c \"COPY orders TO STDOUT\"'"
                .formatted(source.programs().resolve("psql"), source.name());
        Contender.Step empty = round -> target.execute("TRUNCATE orders", "CHECKPOINT");

        lab.race(
                "Mirror",
                Contender.of("`psql` COPY, piped", lab.rows(), round -> target.psql("-c", pipe))
                        .after(empty),
                Contender.of(
                                "Tidemark, extracted and applied",
                                lab.rows(),
                                round -> warehouse.load(SUBSCRIPTION, lab.rows()))
                        .after(round -> {
                            empty.run(round);
                            service.post(SUBSCRIPTION + "/reinit", null);
                        })
                        .in(service.process()));

        if (!target.string(DIGEST).equals(source.string(DIGEST))) {
            throw new IllegalStateException("The mirror differs from its source");
        }
    }
}
