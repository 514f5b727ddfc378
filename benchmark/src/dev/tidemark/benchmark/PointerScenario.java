package dev.tidemark.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

final class PointerScenario implements Scenario {
    private static final int NEW_ROWS = 1000;

    @Override
    public String description() {
        return "pointer deltas: a small one on a table and on one of ten times its size, and a large one";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(lab.rows());
        Database larger = lab.orders(10 * lab.rows());
        Service service = lab.serviceOfTwo(source, larger, Deltas.BY_ID);
        lab.race(
                "NUMERIC, 1,000 new rows",
                appended(service, source, "orders", lab.rows()),
                appended(service, larger, "larger", 10 * lab.rows()));

        source.execute("CREATE INDEX ON orders (updated_at)");
        service.entity("changed", "orders", Deltas.BY_TIME);
        List<String> readers = new ArrayList<>();
        for (int round = 0; round <= lab.rounds(); round++) {
            readers.add(service.follow("changed", "reader" + round));
        }
        long changes = lab.rows() / 2;
        source.execute(
                "UPDATE orders SET updated_at = clock_timestamp() WHERE id % 2 = 0 AND id <= " + 2 * changes,
                "VACUUM ANALYZE orders");
        lab.race(
                "TIMESTAMP, every other row changed",
                source.copy("(SELECT * FROM orders WHERE updated_at > now() - interval '1 hour')", changes),
                Contender.of("Tidemark", changes, round -> service.delta(readers.get(round) + "/delta", changes))
                        .in(service.process()));
    }

    private static Contender appended(Service service, Database source, String entity, long rows) throws Exception {
        String delta = service.follow(entity, "reader") + "/delta?ack=auto";
        return Contender.of(
                        String.format(Locale.ROOT, "Among %,d rows", rows),
                        NEW_ROWS,
                        round -> service.delta(delta, NEW_ROWS))
                .after(round -> source.execute("INSERT INTO orders SELECT * FROM make_orders(%d, %d)"
                        .formatted(rows + round * NEW_ROWS + 1, rows + (round + 1) * NEW_ROWS)))
                .in(service.process());
    }
}
