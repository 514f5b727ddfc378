package dev.tidemark.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Properties;

/** The service is frozen while each backlog is written, so its time includes reading the binary log. */
final class BinlogScenario implements Scenario {
    private static final int TRANSACTION_ROWS = 1000;

    @Override
    public String description() {
        return "a backlog in MariaDB's binary log, against Debezium";
    }

    @Override
    public void run(Lab lab) throws Exception {
        int port = MysqlScenario.orders(lab, "--log-bin=binlog", "--binlog-format=ROW");
        long changes = lab.rows() / 2 / TRANSACTION_ROWS * TRANSACTION_ROWS;
        Command.run(MysqlScenario.client(port, "-e", "CREATE TABLE shop.marker (id int PRIMARY KEY) SELECT 1 AS id"));
        Service service = lab.service(
                lab.database(),
                "--tidemark.connections.erp.url=jdbc:mariadb://127.0.0.1:" + port + "/shop",
                "--tidemark.connections.erp.username=root");
        service.put("/entities/orders", """
            {"connection":"erp","table":"orders","delta":{"method":"LOG","reconcile":false}}""");
        String subscription = service.follow("orders", "reader");

        // A snapshot of one row leaves Debezium's offset where the first backlog begins. Each round starts from a copy.
        Path folder = lab.folder("debezium");
        Path offsets = folder.resolve("offsets");
        Properties config = config(port, folder);
        Debezium.fork(config, 1);
        Path start = Files.copy(offsets, folder.resolve("start"));
        Path script = Files.writeString(folder.resolve("changes.sql"), updates(changes));
        Command.run(MysqlScenario.client(port).redirectInput(script.toFile()));
        service.delta(subscription + "/delta?ack=auto", changes);

        lab.race(
                "Backlog of " + changes + " updates",
                Contender.timingItself("Debezium's MariaDB connector", changes, round -> Debezium.fork(config, changes))
                        .everyThirdRound()
                        .after(round -> Files.copy(start, offsets, StandardCopyOption.REPLACE_EXISTING)),
                Contender.of("Tidemark", changes, round -> {
                            service.thaw();
                            service.delta(subscription + "/delta?ack=auto", changes);
                        })
                        .after(round -> {
                            service.freeze();
                            Command.run(MysqlScenario.client(port).redirectInput(script.toFile()));
                        })
                        .in(service.process()));
    }

    /** No row is changed twice, so a reader that merges changes delivers as many rows as one that does not. */
    private static String updates(long changes) {
        StringBuilder script = new StringBuilder();
        for (long first = 1; first < 2 * changes; first += 2 * TRANSACTION_ROWS) {
            script.append("UPDATE shop.orders SET amount = amount + 1 WHERE id BETWEEN %d AND %d AND id MOD 2 = 1;\n"
                    .formatted(first, first + 2 * TRANSACTION_ROWS - 1));
        }
        return script.toString();
    }

    private static Properties config(int port, Path folder) {
        Properties config = Debezium.common();
        config.put("connector.class", "io.debezium.connector.mariadb.MariaDbConnector");
        config.put("database.hostname", "127.0.0.1");
        config.put("database.port", Integer.toString(port));
        config.put("database.user", "root");
        config.put("database.password", "");
        config.put("database.server.id", "99");
        config.put("table.include.list", "shop.orders,shop.marker");
        config.put("snapshot.include.collection.list", "shop.marker");
        config.put("include.schema.changes", "false");
        config.put("offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore");
        config.put("offset.storage.file.filename", folder.resolve("offsets").toString());
        config.put("offset.flush.interval.ms", "0");
        config.put("schema.history.internal", "io.debezium.storage.file.history.FileSchemaHistory");
        config.put(
                "schema.history.internal.file.filename",
                folder.resolve("history").toString());
        return config;
    }
}
