package dev.tidemark.benchmark;

import java.util.Locale;
import java.util.Map;

final class IcebergScanScenario implements Scenario {
    private static final long MOST_ROWS = 1_000_000;
    private static final long ROWS_A_DELTA = 1_000;
    private static final int SCANS = 3;

    /** It decodes every column, and does little else. */
    private static final String SCAN = """
            SELECT count(id), max(customer_id), max(status), sum(amount), max(currency), max(order_date),
                   max(updated_at), max(paid), max(note), max(ref) FROM lake.shop.""";

    /** Six updates, three inserts and a delete, with keys from all over the table. */
    private static final String CHANGES = """
            UPDATE orders SET amount = amount + 1
            WHERE id = ANY (ARRAY(SELECT 1 + (7 * %1$d::bigint + n) * 104729 %% %2$d FROM generate_series(1, 6) n));
            INSERT INTO orders SELECT * FROM make_orders(%2$d + 3 * %1$d + 1, %2$d + 3 * %1$d + 3);
            DELETE FROM orders WHERE id = 1 + 7 * %1$d::bigint * 104729 %% %2$d""";

    @Override
    public String description() {
        return "Spark's scan of an Iceberg table after many small deltas, against that of a fresh load";
    }

    @Override
    public void run(Lab lab) throws Exception {
        long rows = Math.min(lab.rows(), MOST_ROWS);
        long deltas = rows / ROWS_A_DELTA;
        Database source = lab.orders(rows);
        Service service = IcebergScenario.serviceWithLake(lab, source);
        String changed = IcebergScenario.subscribe(service, "changed");
        service.apply(changed, rows);
        long start = System.nanoTime();
        for (long delta = 0; delta < deltas; delta++) {
            source.execute(CHANGES.formatted(delta, rows));
            service.apply(changed, 10);
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        long living = rows + 2 * deltas;
        service.apply(IcebergScenario.subscribe(service, "fresh"), living);

        Spark spark = lab.closeLater(new Spark(lab.folder("spark")));
        spark.catalog("lake", Map.of("type", "rest", "uri", service.origin() + "/iceberg"));
        String checksum = "SELECT count(*), bit_xor(xxhash64(*)) FROM lake.shop.";
        if (!spark.sql(checksum + "changed").equals(spark.sql(checksum + "fresh"))) {
            throw new IllegalStateException("The tables differ.");
        }
        lab.race(
                "Scan by Spark",
                scans("A fresh load", spark, "fresh", living),
                scans(String.format(Locale.ROOT, "After %,d deltas", deltas), spark, "changed", living));
        System.out.printf(Locale.ROOT, "%n- A delta of ten keys took %.0f ms%n", 1000 * seconds / deltas);
    }

    private static Contender scans(String name, Spark spark, String table, long rows) {
        return Contender.of(name, SCANS * rows, round -> {
                    for (int scan = 0; scan < SCANS; scan++) {
                        spark.sql(SCAN + table);
                    }
                })
                .in(spark.process());
    }
}
