package dev.tidemark.benchmark;

import java.util.ArrayList;
import java.util.List;

/** The service with a target database as its connection "dwh", and the entity "orders". */
record Warehouse(Database database, Service service) {

    static Warehouse of(Lab lab, Database source) throws Exception {
        Database database = lab.database();
        List<String> settings = new ArrayList<>(database.settings("tidemark.connections.dwh"));
        settings.add("--tidemark.connections.dwh.target=true");
        Service service = lab.service(source, settings.toArray(String[]::new));
        service.entity("orders", "orders", Deltas.TRIGGER);
        return new Warehouse(database, service);
    }

    /** Extracts and applies one run, which must have that many rows. */
    void load(String subscription, long rows) throws Exception {
        service.apply(subscription, rows);
    }
}
