package dev.tidemark.benchmark;

final class RecoveryScenario implements Scenario {
    @Override
    public String description() {
        return "a stored run read again in each format, against COPY";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(lab.rows());
        Service service = lab.service(source);
        service.entity("orders", "orders", Deltas.NONE);
        service.delta("/subscriptions/orders/reader/delta", lab.rows());
        lab.race(
                "Recovery",
                source.copy("orders", lab.rows()),
                recovery(lab, service, "NDJSON", ""),
                recovery(lab, service, "NDJSON, zstd, decoded by curl", "", "--compressed"),
                recovery(lab, service, "NDJSON, zstd, kept compressed", "", "-H", "Accept-Encoding: zstd"),
                recovery(lab, service, "NDJSON, gzip, kept compressed", "", "-H", "Accept-Encoding: gzip"),
                recovery(lab, service, "CSV", "?format=csv"),
                recovery(lab, service, "Parquet", "?format=parquet"));
    }

    static Contender recovery(Lab lab, Service service, String name, String query, String... curlOptions) {
        String path = "/subscriptions/orders/reader/recovery" + query;
        return Contender.of(name, lab.rows(), round -> service.download("GET", path, curlOptions))
                .in(service.process());
    }
}
