package dev.tidemark.benchmark;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

final class ShapesScenario implements Scenario {
    private static final int READERS = 8;
    private static final List<String> KINDS = List.of("customer_id", "status", "amount", "order_date", "updated_at");

    @Override
    public String description() {
        return "a table of 200 columns, and rows of 5 MB, alone and " + READERS + " at once, against COPY";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(lab.rows());
        long wideRows = lab.rows() / 20;
        long largeRows = lab.rows() / 5000;
        long fewerRows = largeRows / READERS;
        String columns = IntStream.range(1, 200)
                .mapToObj(i -> "(o" + i % 2 + ")." + KINDS.get(i % KINDS.size()) + " AS column_" + i)
                .collect(Collectors.joining(", "));
        source.execute(
                "CREATE TABLE wide AS SELECT o0.id, %s FROM orders o0 JOIN orders o1 ON o1.id = o0.id + 1 WHERE o0.id <= %d"
                        .formatted(columns, wideRows),
                "ALTER TABLE wide ADD PRIMARY KEY (id)",
                "CREATE TABLE large (id int PRIMARY KEY, body text)",
                "ALTER TABLE large ALTER body SET STORAGE EXTERNAL",
                """
                INSERT INTO large
                SELECT id, CASE WHEN id <= 5000 THEN 'tiny' ELSE body END
                FROM generate_series(1, %d) id,
                     (SELECT string_agg(md5(n::text), '') AS body FROM generate_series(1, 5 * 32768) n) noise""".formatted(5000 + largeRows),
                "CREATE TABLE fewer (LIKE large INCLUDING ALL)",
                "INSERT INTO fewer SELECT * FROM large WHERE id <= " + (5000 + fewerRows),
                "VACUUM (FREEZE, ANALYZE) wide, large, fewer");
        Service service = lab.service(source);
        service.entity("wide", "wide", Deltas.NONE);
        service.entity("large", "large", Deltas.NONE);
        service.entity("fewer", "fewer", Deltas.NONE);
        lab.race("200 columns", source.copy("wide", wideRows), service.load("Tidemark", "wide", wideRows));
        lab.race(
                "5,000 tiny rows, then " + largeRows + " of 5 MB",
                source.copy("large", 5000 + largeRows),
                service.load("Tidemark", "large", 5000 + largeRows));
        lab.race(
                "5,000 tiny rows, then " + fewerRows + " of 5 MB",
                service.load("1 subscription", "fewer", 5000 + fewerRows).everyThirdRound(),
                service.loadsAtOnce(READERS, "fewer", 5000 + fewerRows).everyThirdRound());
    }
}
