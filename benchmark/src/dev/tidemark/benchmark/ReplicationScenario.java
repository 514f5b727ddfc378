package dev.tidemark.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

final class ReplicationScenario implements Scenario {
    private static final int LARGE_TABLES = 20;
    private static final int QUIET_ROUNDS = 20;
    private static final int MOST_CONNECTIONS = 10;

    @Override
    public String description() {
        return "a whole database: 20 large tables against pg_dump, many small ones, and rounds with no change";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database source = lab.orders(1);
        Database target = lab.database();
        List<String> settings = new ArrayList<>(target.settings("tidemark.connections.dwh"));
        settings.add("--tidemark.connections.dwh.target=true");
        Service service = lab.service(source, settings.toArray(String[]::new));
        largeTables(lab, source, target, service);
        int tables = (int) (lab.rows() / 1000);
        lab.race(
                "Tables of 100 rows, declared and loaded",
                smallTables(source, target, service, "tenth", tables / 10),
                smallTables(source, target, service, "many", tables));
        smallTables(source, target, service, "one", 1).work().run(0);
        lab.race(
                QUIET_ROUNDS + " rounds with no change",
                quiet(service, "one", "1 table"),
                quiet(service, "many", tables + " tables"));
        // The pool keeps an idle connection for two minutes, so this is the recent peak.
        long connections = source.number(
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
                        + " AND backend_type = 'client backend'");
        System.out.printf("%nConnections to the source: %d, of at most %d.%n", connections, MOST_CONNECTIONS);
    }

    private static void largeTables(Lab lab, Database source, Database target, Service service) throws Exception {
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
                        .after(empty),
                Contender.of("Tidemark", rows, round -> load(service, "large", rows))
                        .after(empty)
                        .in(service.process()));
        if (!service.post("/replications/large/verify", "{}").path("equal").asBoolean()) {
            throw new IllegalStateException("The target differs from its source");
        }
        empty.run(0);
    }

    private static Contender smallTables(Database source, Database target, Service service, String schema, int tables)
            throws Exception {
        List<String> statements = new ArrayList<>(List.of("CREATE SCHEMA " + schema));
        for (int i = 0; i < tables; i++) {
            statements.add("CREATE TABLE %s.t%d (id int PRIMARY KEY, v text)".formatted(schema, i));
            statements.add(
                    "INSERT INTO %s.t%d SELECT n, md5(n::text) FROM generate_series(1, 100) n".formatted(schema, i));
        }
        source.execute(statements.toArray(String[]::new));
        return Contender.of(tables + " tables", tables, round -> load(service, schema, 100L * tables))
                .after(round -> clear(target, service, schema))
                .in(service.process());
    }

    private static Contender quiet(Service service, String name, String title) {
        return Contender.of(title, QUIET_ROUNDS, round -> {
                    for (int i = 0; i < QUIET_ROUNDS; i++) {
                        run(service, name, 0);
                    }
                })
                .in(service.process());
    }

    private static void load(Service service, String schema, long rows) throws Exception {
        service.put("/replications/" + schema, """
                {"connection":"shop","tables":["%s.*"],"target":{"kind":"TABLE","connection":"dwh"}}""".formatted(schema));
        run(service, schema, rows);
    }

    private static void run(Service service, String name, long rows) throws Exception {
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
