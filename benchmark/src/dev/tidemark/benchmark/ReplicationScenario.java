package dev.tidemark.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

final class ReplicationScenario implements Scenario {
    private static final int LARGE_TABLES = 20;

    @Override
    public String description() {
        return "a whole database: 20 large tables against pg_dump";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(1);
        Database target = lab.database();
        Service service = service(lab, source, target, List.of());
        long each = 5 * lab.rows() / LARGE_TABLES;
        long rows = each * LARGE_TABLES;
        source.execute("CREATE SCHEMA large");
        for (int i = 0; i < LARGE_TABLES; i++) {
            source.execute(
                    "CREATE TABLE large.t%d AS SELECT * FROM make_orders(1, %d)".formatted(i, each),
                    "ALTER TABLE large.t%d ADD PRIMARY KEY (id)".formatted(i));
        }
        source.execute("VACUUM ANALYZE");
        String pipe = "set -o pipefail; \"$0\"/pg_dump -n large | \"$0\"/psql -Xq -v ON_ERROR_STOP=1 -d \"$1\"";
        ProcessBuilder dump = source.client("pg_dump")
                .command("bash", "-c", pipe, source.programs().toString(), target.name());
        Contender.Step empty = round -> clear(target, service, "large");
        lab.race(
                "First load of " + LARGE_TABLES + " tables",
                Contender.of("`pg_dump`, piped into `psql`", rows, round -> Command.run(dump))
                        .after(empty)
                        .alreadyWarm(),
                Contender.of("Tidemark", rows, round -> load(service, "large", rows))
                        .after(empty)
                        .in(service.process()));
        if (!service.post("/replications/large/verify", "{}").path("equal").asBoolean()) {
            throw new IllegalStateException("The target differs from its source");
        }
    }

    /** With {@code target} as its connection "dwh". */
    static Service service(Lab lab, Database source, Database target, List<String> more) throws Exception {
        List<String> settings = new ArrayList<>(target.settings("tidemark.connections.dwh"));
        settings.add("--tidemark.connections.dwh.target=true");
        settings.addAll(more);
        return lab.service(source, settings.toArray(String[]::new));
    }

    private static void load(Service service, String schema, long rows) throws Exception {
        service.put("/replications/" + schema, """
                {"connection":"shop","tables":["%s.*"],"target":{"kind":"TABLE","connection":"dwh"}}""".formatted(schema));
        run(service, schema, rows);
    }

    static void run(Service service, String name, long rows) throws Exception {
        JsonNode run = service.post("/replications/" + name + "/runs", "{}");
        if (!run.path("status").asText().equals("COMPLETE") || run.path("rows").asLong() != rows) {
            throw new IllegalStateException("Expected " + rows + " rows: " + run.path("status") + run.path("leftOut"));
        }
    }

    private static void clear(Database target, Service service, String schema) throws Exception {
        String dropped = service.send("DELETE", service.api("/replications/" + schema), "{}");
        if (dropped.contains("pending")) {
            throw new IllegalStateException(dropped);
        }
        target.execute("DROP SCHEMA IF EXISTS " + schema + " CASCADE", "CHECKPOINT");
    }
}
