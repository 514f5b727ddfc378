package dev.tidemark.benchmark;

import java.util.ArrayList;
import java.util.List;

final class LogScenario implements Scenario {
    private static final int CHANGES_A_TRANSACTION = 1000;

    @Override
    public String description() {
        return "half as many changes as rows by LOG, from the slot on, against pg_recvlogical and Debezium";
    }

    @Override
    public void run(Lab lab) throws Exception {
        long transactions = lab.rows() / 2 / CHANGES_A_TRANSACTION;
        long changes = transactions * CHANGES_A_TRANSACTION;
        String[] write = {"-v", "txns=" + transactions, "-f", "benchmark/sql/changes.sql"};

        // The reader takes changes as they come, so each round needs a backlog of its own, in a table of its own.
        List<Database> sources = new ArrayList<>();
        List<String> settings = new ArrayList<>();
        for (int round = 0; round <= lab.rounds(); round++) {
            sources.add(lab.orders(lab.rows()));
            settings.addAll(sources.get(round).settings("tidemark.connections.round" + round));
            settings.add("--tidemark.connections.round" + round + ".unbounded-slot=true");
        }
        Database peers = lab.orders(lab.rows());
        Service service = lab.service(peers, settings.toArray(String[]::new));
        Contender debezium = Debezium.stream(lab, peers, changes);
        peers.psql(write);
        String end = peers.string("SELECT pg_current_wal_lsn()");

        Contender tidemark = Contender.of("Tidemark, LOG", changes, round -> {
                    service.thaw();
                    service.delta("/subscriptions/orders" + round + "/reader/delta", changes);
                })
                .after(round -> {
                    if (round > 0) {
                        service.send("DELETE", service.api("/subscriptions/orders" + (round - 1) + "/reader"), null);
                    }
                    service.put(
                            "/entities/orders" + round,
                            "{\"connection\":\"round%d\",\"table\":\"orders\",\"delta\":%s}"
                                    .formatted(round, Deltas.LOG));
                    service.follow("orders" + round, "reader");
                    service.freeze();
                    sources.get(round).psql(write);
                    sources.get(round).execute("VACUUM ANALYZE orders");
                });
        Results results = lab.race(
                "Backlog",
                Contender.of(
                                "`pg_recvlogical` to /dev/null",
                                changes,
                                round -> Command.run(
                                        peers.receive(Debezium.ROUND_SLOT, Debezium.PUBLICATION, "--endpos=" + end)))
                        .after(debezium.preparation()),
                debezium.everyThirdRound(),
                tidemark.in(service.process()));
        results.printSpeed(tidemark, debezium);
    }
}
