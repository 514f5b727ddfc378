package dev.tidemark.benchmark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Each size has a database of its own, so that it pays for no other. A load evens out its own noise, so it runs once. */
final class ManyTablesScenario implements Scenario {
    private static final List<String> METHODS = List.of("TRIGGER", "LOG");
    private static final int ROWS = 100;
    private static final int QUIET_ROUNDS = 15;

    private static final String HEADER = """

        | Tables of 100 rows | Declared and loaded, s | CPU s | Against a tenth | Round with no change, ms | Against one table | Connections |
        |---|--:|--:|--:|--:|--:|--:|
        """;

    /** The pool keeps an idle connection for two minutes, so this is the recent peak. */
    private static final String CONNECTIONS = """
        SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type IN ('client backend', 'walsender')""";

    private record Load(double seconds, double cpu) {}

    @Override
    public String description() {
        return "a replication of many small tables: its first load, and rounds with no change";
    }

    @Override
    public void run(Lab lab) throws Exception {
        int many = (int) (lab.rows() / 1000);
        Map<String, Integer> sizes = Map.of("warm", many / 20 + 1, "one", 1, "tenth", many / 10, "many", many);
        Map<String, Database> sources = new LinkedHashMap<>();
        List<String> settings = new ArrayList<>();
        for (String method : METHODS) {
            for (Map.Entry<String, Integer> size : sizes.entrySet()) {
                String name = name(method, size.getKey());
                sources.put(name, filled(lab.database(), name, size.getValue()));
                settings.addAll(sources.get(name).settings("tidemark.connections." + name));
                settings.add("--tidemark.connections." + name + ".unbounded-slot=" + method.equals("LOG"));
            }
        }
        Service service = ReplicationScenario.service(lab, lab.database(), lab.database(), settings);

        System.out.print(HEADER);
        for (String method : METHODS) {
            Map<String, Load> loads = new LinkedHashMap<>();
            for (String size : List.of("warm", "tenth", "many", "one")) {
                loads.put(size, load(service, name(method, size), method, sizes.get(size)));
            }
            double[] one = new double[QUIET_ROUNDS];
            double[] all = new double[QUIET_ROUNDS];
            for (int round = 0; round < QUIET_ROUNDS; round++) {
                one[round] = quietRound(service, name(method, "one"));
                all[round] = quietRound(service, name(method, "many"));
            }
            Load load = loads.get("many");
            System.out.printf(
                    Locale.ROOT,
                    "| %,d under `%s` | %.1f | %.1f | %.1f | %.0f | %.1f | %d |%n",
                    many,
                    method,
                    load.seconds(),
                    load.cpu(),
                    load.seconds() / loads.get("tenth").seconds(),
                    median(all) * 1000,
                    median(all) / median(one),
                    sources.get(name(method, "many")).number(CONNECTIONS));
        }
    }

    private static String name(String method, String size) {
        return method.toLowerCase(Locale.ROOT) + size;
    }

    private static Database filled(Database source, String schema, int tables) throws Exception {
        List<String> statements = new ArrayList<>(List.of("SET synchronous_commit = off", "CREATE SCHEMA " + schema));
        for (int i = 0; i < tables; i++) {
            statements.add("""
                CREATE TABLE %1$s.t%2$d (id int PRIMARY KEY, v text);
                INSERT INTO %1$s.t%2$d SELECT n, md5(n::text) FROM generate_series(1, %3$d) n""".formatted(schema, i, ROWS));
        }
        statements.add("ANALYZE");
        source.execute(statements.toArray(String[]::new));
        return source;
    }

    private static Load load(Service service, String name, String method, int tables) throws Exception {
        double cpu = Usage.cpuSeconds(service.process());
        long start = System.nanoTime();
        service.put("/replications/" + name, """
            {"connection":"%s","target":{"connection":"dwh"}}""".formatted(name));
        ReplicationScenario.run(service, name, (long) ROWS * tables);
        Load load = new Load((System.nanoTime() - start) / 1e9, Usage.cpuSeconds(service.process()) - cpu);

        String chosen =
                service.get("/replications/" + name).at("/tables/0/method").asText();
        if (!chosen.equals(method)) {
            throw new IllegalStateException("Expected " + method + ", but AUTO took " + chosen);
        }
        return load;
    }

    private static double quietRound(Service service, String name) throws Exception {
        long start = System.nanoTime();
        ReplicationScenario.run(service, name, 0);
        return (System.nanoTime() - start) / 1e9;
    }

    private static double median(double[] seconds) {
        return Arrays.stream(seconds).sorted().toArray()[seconds.length / 2];
    }
}
