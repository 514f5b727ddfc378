package dev.tidemark.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

final class IcebergScenario implements Scenario {
    private static final long NEIGHBOURS = 1_000;
    private static final long ONE_IN = 20;
    private static final long WARM_UP_ROWS = 1_000_000;

    @Override
    public String description() {
        return "a load and deltas into an Iceberg table in a folder, against COPY and Spark";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(lab.rows());
        Service service = serviceWithLake(lab, source);
        String path = subscribe(service, "orders");
        long neighbours = Math.min(NEIGHBOURS, lab.rows() / 2);
        String inTheMiddle = "id > %d AND id <= %d".formatted(lab.rows() / 2, lab.rows() / 2 + neighbours);
        Contender load = Contender.of(
                        "Load, extracted and committed", lab.rows(), round -> service.apply(path, lab.rows()))
                .after(round -> service.post(path + "/reinit", null))
                .in(service.process());
        Contender spark = sparkLoad(lab, source);

        Results results = lab.race(
                "Iceberg",
                source.copy("orders", lab.rows()),
                spark,
                load,
                delta("Delta of neighbouring keys", source, service, path, inTheMiddle, neighbours),
                delta(
                        "Delta of every 20th key",
                        source,
                        service,
                        path,
                        "id % " + ONE_IN + " = 0",
                        lab.rows() / ONE_IN));
        results.printSpeed(load, spark);
        requireRows(service, path, lab.rows());
    }

    static Service serviceWithLake(Lab lab, Database source) throws Exception {
        String lake = "--tidemark.connections.lake.";
        Service service = lab.service(
                source, lake + "kind=ICEBERG", lake + "target=true", lake + "url=file://" + lab.folder("lake"));
        service.entity("orders", "orders", Deltas.TRIGGER);
        return service;
    }

    /** Gives the path of a subscription whose target is this table in the namespace {@code shop}. */
    static String subscribe(Service service, String table) throws Exception {
        String path = "/subscriptions/orders/" + table;
        service.put(path, "{}");
        service.put(
                path + "/target", "{\"kind\":\"ICEBERG\",\"connection\":\"lake\",\"table\":\"shop." + table + "\"}");
        return path;
    }

    /** With a connection for each core. Off the clock, Spark starts and warms up on some of the rows. */
    private static Contender sparkLoad(Lab lab, Database source) throws Exception {
        Spark spark = lab.closeLater(new Spark(lab.folder("spark")));
        String view =
                """
                CREATE OR REPLACE TEMPORARY VIEW orders USING jdbc OPTIONS (url '%s', dbtable 'orders', fetchsize 10000,
                    partitionColumn 'id', lowerBound 1, upperBound %d, numPartitions %d)""".formatted(source.url(), lab.rows(), Runtime.getRuntime().availableProcessors());
        String load = "CREATE OR REPLACE TABLE own.shop.orders USING iceberg AS SELECT * FROM orders";
        return Contender.of("Spark, JDBC into Iceberg", lab.rows(), round -> spark.sql(load))
                .after(round -> {
                    if (spark.process() == null) {
                        spark.catalog(
                                "own",
                                Map.of(
                                        "type",
                                        "hadoop",
                                        "warehouse",
                                        lab.folder("own").toString()));
                        spark.sql(view);
                        spark.sql(load + " WHERE id <= " + WARM_UP_ROWS);
                    }
                })
                .in(spark::process)
                .everyThirdRound();
    }

    private static Contender delta(
            String name, Database source, Service service, String path, String condition, long rows) {
        return Contender.of(name, rows, round -> service.apply(path, rows))
                .after(round -> source.execute("UPDATE orders SET amount = amount + 1 WHERE " + condition))
                .in(service.process());
    }

    private static void requireRows(Service service, String path, long rows) throws Exception {
        URI location = URI.create(
                service.get(path + "/target").path("metadataLocation").asText());
        JsonNode snapshots =
                new ObjectMapper().readTree(Path.of(location).toFile()).path("snapshots");
        JsonNode totals = snapshots.get(snapshots.size() - 1).path("summary");
        if (totals.path("total-records").asLong()
                        - totals.path("total-position-deletes").asLong()
                != rows) {
            throw new IllegalStateException("Expected " + rows + " living rows: " + totals);
        }
    }
}
