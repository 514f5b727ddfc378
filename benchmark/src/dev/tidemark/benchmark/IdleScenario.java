package dev.tidemark.benchmark;

final class IdleScenario implements Scenario {
    private static final int CALLS = 500;

    @Override
    public String description() {
        return "an empty TRIGGER delta, against the health check";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Service service = lab.service(lab.orders(lab.rows()));
        service.entity("orders", "orders", Deltas.TRIGGER);
        String delta = service.api(service.follow("orders", "reader") + "/delta");
        lab.race(
                CALLS + " calls",
                calls("`/actuator/health`", service, "GET", service.origin() + "/actuator/health"),
                calls("Empty delta", service, "POST", delta));
    }

    private static Contender calls(String name, Service service, String method, String url) {
        return Contender.of(name, CALLS, round -> {
                    for (int i = 0; i < CALLS; i++) {
                        service.send(method, url, null);
                    }
                })
                .in(service.process());
    }
}
