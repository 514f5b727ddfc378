package dev.tidemark.benchmark;

import com.fasterxml.jackson.databind.JsonNode;

final class ChangeRunScenario implements Scenario {
    private static final String SUBSCRIPTION = "/subscriptions/orders/master";

    @Override
    public String description() {
        return "master data with a tenth of its keys changed: their load, and the change run";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(lab.rows());
        Warehouse warehouse = Warehouse.of(lab, source);
        Service service = warehouse.service();
        service.put("/characteristics/order", """
                {"connection":"dwh","schema":"md","key":["id"],"attributes":["customer_id","status","amount"],
                 "navigation":["customer_id"]}""");
        service.put(SUBSCRIPTION, "{}");
        service.put(SUBSCRIPTION + "/target", "{\"kind\":\"ATTRIBUTES\",\"characteristic\":\"order\"}");
        warehouse.load(SUBSCRIPTION, lab.rows());
        long changed = lab.rows() / 10;

        lab.race(
                "Master data, a tenth of the keys changed",
                Contender.of("Extracted and loaded", changed, round -> warehouse.load(SUBSCRIPTION, changed))
                        .after(round -> source.execute("UPDATE orders SET amount = amount + 1 WHERE id % 10 = 0"))
                        .in(service.process()),
                Contender.of("Change run", changed, round -> activate(service, changed))
                        .in(service.process()));
    }

    private static void activate(Service service, long keys) throws Exception {
        JsonNode run = service.post("/change-runs", "{\"characteristics\":[\"order\"]}");
        if (run.at("/changes/0/changedKeys").asLong() != keys) {
            throw new IllegalStateException("Expected " + keys + " changed keys: " + run);
        }
    }
}
