package dev.tidemark.benchmark;

import java.util.Locale;

final class CompareScenario implements Scenario {
    @Override
    public String description() {
        return "COMPARE finds three changes in a table, and in one of ten times its size";
    }

    @Override
    public void run(Lab lab) throws Exception {
        lab.race("Rows compared", compare(lab, lab.rows()), compare(lab, 10 * lab.rows()));
    }

    private static Contender compare(Lab lab, long rows) throws Exception {
        Database source = lab.orders(rows);
        Service service = lab.service(source);
        service.entity("orders", "orders", Deltas.COMPARE);
        String delta = service.follow("orders", "reader") + "/delta?ack=auto";
        return Contender.of(String.format(Locale.ROOT, "%,d rows", rows), rows, round -> service.delta(delta, 3))
                .after(round -> source.execute(
                        "UPDATE orders SET amount = amount + 1 WHERE id = " + rows / 2,
                        "DELETE FROM orders WHERE id = " + (round + 1),
                        "INSERT INTO orders SELECT * FROM make_orders(%1$d, %1$d)".formatted(rows + round + 1)))
                .in(service.process());
    }
}
