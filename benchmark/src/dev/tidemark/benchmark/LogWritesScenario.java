package dev.tidemark.benchmark;

final class LogWritesScenario implements Scenario {
    @Override
    public String description() {
        return "what LOG costs the application: pgbench, against pgbench with pg_recvlogical attached";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Database received = WritesScenario.pgbenchDatabase(lab);
        Database captured = WritesScenario.pgbenchDatabase(lab);
        received.execute(
                "CREATE PUBLICATION peer FOR TABLE pgbench_" + String.join(", pgbench_", WritesScenario.KEYED_TABLES),
                "SELECT pg_create_logical_replication_slot('peer', 'pgoutput')");
        Process receiver = received.receive("peer", "peer").start();
        lab.closeLater(() -> Command.stop(receiver));
        Service service = lab.service(captured, "--tidemark.connections.shop.unbounded-slot=true");
        for (String table : WritesScenario.KEYED_TABLES) {
            service.entity(table, "pgbench_" + table, Deltas.LOG);
            service.follow(table, "reader");
        }

        long transactions = WritesScenario.transactions(lab);
        lab.race(
                "pgbench transactions",
                WritesScenario.pgbench("`pg_recvlogical` attached", received, transactions),
                WritesScenario.pgbench("LOG on its three keyed tables", captured, transactions)
                        .in(service.process()));
        if (!receiver.isAlive()) {
            throw new IllegalStateException("pg_recvlogical ended early");
        }
    }
}
