package dev.tidemark.benchmark;

import java.util.List;

final class WritesScenario implements Scenario {
    private static final int CLIENTS = 4;
    static final List<String> KEYED_TABLES = List.of("accounts", "tellers", "branches");

    @Override
    public String description() {
        return "what triggers cost the application: pgbench, and one large UPDATE";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database plain = pgbenchDatabase(lab);
        Database captured = pgbenchDatabase(lab);
        Service service = lab.service(captured);
        for (String table : KEYED_TABLES) {
            service.entity(table, "pgbench_" + table, Deltas.TRIGGER);
            service.follow(table, "reader");
        }
        long transactions = transactions(lab);
        lab.race(
                "pgbench transactions",
                pgbench("No triggers", plain, transactions),
                pgbench("Triggers on its three keyed tables", captured, transactions));
        long rows = lab.rows() / 10;
        lab.race("Rows in one UPDATE", update("No triggers", plain, rows), update("Triggers", captured, rows));
    }

    static long transactions(Lab lab) {
        return lab.rows() / 100 / CLIENTS * CLIENTS;
    }

    static Database pgbenchDatabase(Lab lab) throws Exception {
        Database database = lab.database();
        Command.run(
                database.client("pgbench", "--initialize", "--quiet", "--scale=" + Math.max(1, lab.rows() / 100_000)));
        return database;
    }

    static Contender pgbench(String name, Database database, long transactions) {
        return Contender.of(
                name,
                transactions,
                round -> Command.run(database.client(
                        "pgbench", "--no-vacuum", "--client=" + CLIENTS, "--transactions=" + transactions / CLIENTS)));
    }

    private static Contender update(String name, Database database, long rows) {
        String sql = "UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid <= " + rows;
        return Contender.of(name, rows, round -> database.execute(sql))
                .after(round -> database.execute("VACUUM pgbench_accounts"));
    }
}
