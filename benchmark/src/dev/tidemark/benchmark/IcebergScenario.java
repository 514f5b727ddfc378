package dev.tidemark.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.nio.file.Path;

final class IcebergScenario implements Scenario {
    private static final String SUBSCRIPTION = "/subscriptions/orders/lake";
    private static final long NEIGHBOURS = 1_000;
    private static final long ONE_IN = 20;

    @Override
    public String description() {
        return "a load and deltas into an Iceberg table in a folder, against COPY";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(lab.rows());
        String lake = "--tidemark.connections.lake.";
        Service service = lab.service(
                source, lake + "kind=ICEBERG", lake + "target=true", lake + "url=file://" + lab.folder("lake"));
        service.entity("orders", "orders", Deltas.TRIGGER);
        service.put(SUBSCRIPTION, "{}");
        service.put(
                SUBSCRIPTION + "/target", "{\"kind\":\"ICEBERG\",\"connection\":\"lake\",\"table\":\"shop.orders\"}");

        long neighbours = Math.min(NEIGHBOURS, lab.rows() / 2);
        String inTheMiddle = "id > %d AND id <= %d".formatted(lab.rows() / 2, lab.rows() / 2 + neighbours);
        lab.race(
                "Iceberg",
                source.copy("orders", lab.rows()),
                Contender.of(
                                "Load, extracted and committed",
                                lab.rows(),
                                round -> service.apply(SUBSCRIPTION, lab.rows()))
                        .after(round -> service.post(SUBSCRIPTION + "/reinit", null))
                        .in(service.process()),
                delta("Delta of neighbouring keys", source, service, inTheMiddle, neighbours),
                delta("Delta of every 20th key", source, service, "id % " + ONE_IN + " = 0", lab.rows() / ONE_IN));
        requireRows(service, lab.rows());
    }

    private static Contender delta(String name, Database source, Service service, String condition, long rows) {
        return Contender.of(name, rows, round -> service.apply(SUBSCRIPTION, rows))
                .after(round -> source.execute("UPDATE orders SET amount = amount + 1 WHERE " + condition))
                .in(service.process());
    }

    private static void requireRows(Service service, long rows) throws Exception {
        URI location = URI.create(
                service.get(SUBSCRIPTION + "/target").path("metadataLocation").asText());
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
