package dev.tidemark.benchmark;

import java.util.Locale;

final class CompareScenario implements Scenario {
    @Override
    public String description() {
        return "COMPARE finds three changes in a table, and in one of ten times its size";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(lab.rows());
        Database larger = lab.orders(10 * lab.rows());
        Service service = lab.serviceOfTwo(source, larger, Deltas.COMPARE);
        lab.race(
                "Rows compared",
                compare(service, source, "orders", lab.rows()),
                compare(service, larger, "larger", 10 * lab.rows()).alreadyWarm());
    }

    private static Contender compare(Service service, Database source, String entity, long rows) throws Exception {
        String delta = service.follow(entity, "reader") + "/delta?ack=auto";
        return Contender.of(String.format(Locale.ROOT, "%,d rows", rows), rows, round -> service.delta(delta, 3))
                .after(round -> source.execute(
                        "UPDATE orders SET amount = amount + 1 WHERE id = " + rows / 2,
                        "DELETE FROM orders WHERE id = " + (round + 1),
                        "INSERT INTO orders SELECT * FROM make_orders(%1$d, %1$d)".formatted(rows + round + 1)))
                .in(service.process());
    }
}
