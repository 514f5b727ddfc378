package dev.tidemark.benchmark;

import java.util.List;
import java.util.Locale;

final class CompareScenario implements Scenario {
    @Override
    public String description() {
        return "a comparison finds three changes in a table, against COPY";
    }

    @Override
    public void run(Lab lab) throws Exception {
        long rows = lab.rows();
        Database source = lab.orders(rows);
        source.execute("CREATE VIEW seen_orders AS TABLE orders");
        Relay relay = lab.closeLater(new Relay(source));
        // With this credit, the watermark's every delta compares.
        Service service = lab.service(relay.database(), "--tidemark.compare.credit=1h");
        service.entity("compared", "orders", Deltas.COMPARE);
        service.entity("reconciled", "orders", Deltas.BY_ID);
        service.put("/entities/viewed", """
                {"connection":"shop","table":"seen_orders","key":["id"],"delta":%s}""".formatted(Deltas.COMPARE));
        Contender compared = delta(service, "`COMPARE`", "compared", rows);
        Contender reconciled = delta(service, "A watermark with `reconcile`", "reconciled", rows);
        lab.race(
                "Three changes",
                source.copy("orders", rows).after(round -> change(source, rows, round)),
                compared,
                reconciled,
                delta(service, "`COMPARE` of a view, which reads all rows", "viewed", rows));

        int round = lab.rounds() + 1;
        change(source, rows, round);
        long copied = relay.bytesOf(relay.database().copy("orders", rows), round);
        System.out.printf("%n| Three changes | Bytes to and from the source | Share of COPY's |%n|---|--:|--:|%n");
        for (Contender contender : List.of(compared, reconciled)) {
            long bytes = relay.bytesOf(contender, round);
            System.out.printf(Locale.ROOT, "| %s | %,d | %.2f%% |%n", contender.name(), bytes, 100.0 * bytes / copied);
        }
    }

    private static Contender delta(Service service, String name, String entity, long rows) throws Exception {
        String delta = service.follow(entity, "reader") + "/delta?ack=auto";
        return Contender.of(name, rows, round -> service.delta(delta, 3)).in(service.process());
    }

    private static void change(Database source, long rows, int round) throws Exception {
        source.execute(
                "UPDATE orders SET amount = amount + 1 WHERE id = " + rows / 2,
                "DELETE FROM orders WHERE id = " + (rows / 3 + round),
                "INSERT INTO orders SELECT * FROM make_orders(%1$d, %1$d)".formatted(rows + round + 1));
    }
}
