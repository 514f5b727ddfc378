package dev.tidemark.benchmark;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.postgresql.Driver;

/** A JVM with 1 GB that runs {@link DebeziumReader}. */
final class Debezium implements AutoCloseable {
    static final String PUBLICATION = "benchmark";

    /** Stays where the changes begin; each round reads a copy of it. */
    private static final String BASE_SLOT = "benchmark_base";

    static final String ROUND_SLOT = "benchmark_round";

    private final Process process;

    private Debezium(Properties config, long rows) throws IOException {
        StringWriter settings = new StringWriter();
        config.store(settings, null);
        process = Command.of(List.of(
                        Command.java(),
                        "-Xmx1g",
                        "-XX:+UseParallelGC",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                        "-cp",
                        System.getProperty("java.class.path"),
                        DebeziumReader.class.getName(),
                        settings.toString(),
                        Long.toString(rows)))
                .start();
    }

    static Debezium forSnapshots(Database source, long rows) throws IOException {
        return new Debezium(config(source.url(), "initial_only"), rows);
    }

    /** Call it before the changes are made. */
    static Contender stream(Lab lab, Database source, long changes) throws SQLException {
        // A run that was stopped leaves its slot on a server that is kept.
        source.execute(
                drop(BASE_SLOT),
                "CREATE PUBLICATION " + PUBLICATION + " FOR TABLE orders",
                "SELECT pg_create_logical_replication_slot('" + BASE_SLOT + "', 'pgoutput')");
        lab.closeLater(() -> source.execute(drop(ROUND_SLOT), drop(BASE_SLOT)));
        String copy = "SELECT pg_copy_logical_replication_slot('" + BASE_SLOT + "', '" + ROUND_SLOT + "')";
        Properties config = config(source.url(), "no_data");
        return Contender.timingItself("Debezium streaming", changes, round -> fork(config, changes))
                .everyThirdRound()
                .after(round -> source.execute(drop(ROUND_SLOT), copy));
    }

    private static String drop(String slot) {
        return "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = '" + slot + "'";
    }

    /** Reads that many rows in a new JVM. */
    static Contender.OwnTiming fork(Properties config, long rows) throws Exception {
        try (Debezium debezium = new Debezium(config, rows)) {
            return debezium.read();
        }
    }

    /** Runs a new engine in this JVM. */
    Contender.OwnTiming read() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
        BufferedReader output = process.inputReader();
        StringBuilder log = new StringBuilder();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(DebeziumReader.FIGURES)) {
                String[] figures =
                        line.substring(DebeziumReader.FIGURES.length()).split(" ");
                return new Contender.OwnTiming(
                        Double.parseDouble(figures[0]), Double.parseDouble(figures[1]), Long.parseLong(figures[2]));
            }
            log.append(line).append('\n');
        }
        throw new IllegalStateException("Debezium failed: " + log);
    }

    @Override
    public void close() throws InterruptedException {
        Command.stop(process);
    }

    static Properties config(String url, String snapshotMode) {
        Properties jdbc = Driver.parseURL(url, null);
        Properties config = common();
        config.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        config.put("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
        config.put("database.hostname", jdbc.getProperty("PGHOST"));
        config.put("database.port", jdbc.getProperty("PGPORT"));
        config.put("database.dbname", jdbc.getProperty("PGDBNAME"));
        config.put("database.user", jdbc.getProperty("user"));
        config.put("database.password", jdbc.getProperty("password"));
        config.put("table.include.list", "public.orders");
        config.put("snapshot.mode", snapshotMode);
        config.put("plugin.name", "pgoutput");
        config.put("publication.name", PUBLICATION);
        config.put("publication.autocreate.mode", "disabled");
        config.put("snapshot.fetch.size", "10000");
        config.put("slot.name", ROUND_SLOT);
        config.put("slot.drop.on.stop", "true");
        return config;
    }

    static Properties common() {
        Properties config = new Properties();
        config.put("name", "benchmark");
        config.put("topic.prefix", "benchmark");
        config.put("tombstones.on.delete", "false");
        config.put("converter.schemas.enable", "false");
        config.put("max.batch.size", "8192");
        config.put("max.queue.size", "32768");

        config.put("poll.interval.ms", "10");
        return config;
    }
}
