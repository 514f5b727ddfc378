package dev.tidemark.benchmark;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.StringReader;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.postgresql.Driver;

/**
 * Debezium's embedded engine in a JVM of its own with 1 GB, writing JSON without schemas, which is counted and
 * discarded. The clock runs from its first batch to its last record, which favours it.
 */
public final class Debezium implements DebeziumEngine.ChangeConsumer<ChangeEvent<String, String>> {
    static final String PUBLICATION = "benchmark";

    /** Stays where the changes begin; each round reads a copy of it. */
    private static final String BASE_SLOT = "benchmark_base";

    static final String ROUND_SLOT = "benchmark_round";

    private final long expected;
    private final CompletableFuture<String> result = new CompletableFuture<>();
    private long rows;
    private long start;
    private double cpuAtStart;

    private Debezium(long expected) {
        this.expected = expected;
    }

    static Contender snapshot(Database source, long rows) {
        return Contender.timingItself("Debezium snapshot", rows, round -> fork(source, "initial_only", rows));
    }

    /** Call it before the changes are made. */
    static Contender stream(Lab lab, Database source, long changes) throws SQLException {
        source.execute(
                "CREATE PUBLICATION " + PUBLICATION + " FOR TABLE orders",
                "SELECT pg_create_logical_replication_slot('" + BASE_SLOT + "', 'pgoutput')");
        lab.closeLater(() -> source.execute(drop(ROUND_SLOT), drop(BASE_SLOT)));
        String copy = "SELECT pg_copy_logical_replication_slot('" + BASE_SLOT + "', '" + ROUND_SLOT + "')";
        return Contender.timingItself("Debezium streaming", changes, round -> fork(source, "no_data", changes))
                .after(round -> source.execute(drop(ROUND_SLOT), copy));
    }

    private static String drop(String slot) {
        return "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = '" + slot + "'";
    }

    private static Contender.OwnTiming fork(Database source, String snapshotMode, long rows) throws Exception {
        return fork(config(source.url(), snapshotMode), rows);
    }

    static Contender.OwnTiming fork(Properties config, long rows) throws Exception {
        StringWriter settings = new StringWriter();
        config.store(settings, null);
        String output = Command.run(
                Command.java(),
                "-Xmx1g",
                "-XX:+UseParallelGC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                System.getProperty("java.class.path"),
                Debezium.class.getName(),
                settings.toString(),
                Long.toString(rows));
        String[] figures = output.substring(output.lastIndexOf('\n') + 1).split(" ");
        return new Contender.OwnTiming(
                Double.parseDouble(figures[0]), Double.parseDouble(figures[1]), Long.parseLong(figures[2]));
    }

    /** Takes the connector's properties and the rows to wait for. Prints seconds, CPU seconds and peak bytes. */
    public static void main(String[] args) throws Exception {
        Properties config = new Properties();
        config.load(new StringReader(args[0]));
        Debezium consumer = new Debezium(Long.parseLong(args[1]));
        String figures;
        try (DebeziumEngine<ChangeEvent<String, String>> engine = DebeziumEngine.create(Json.class)
                .using(config)
                .using((ok, message, error) ->
                        consumer.result.completeExceptionally(new IllegalStateException(message, error)))
                .notifying(consumer)
                .build()) {
            Thread thread = new Thread(engine, "engine");
            thread.setDaemon(true);
            thread.start();
            figures = consumer.result.get(30, TimeUnit.MINUTES);
        } catch (IllegalStateException stoppedByItself) {
            figures = consumer.result.get(0, TimeUnit.SECONDS);
        }
        System.out.println(figures);
        System.exit(0);
    }

    @Override
    public void handleBatch(
            List<ChangeEvent<String, String>> batch,
            DebeziumEngine.RecordCommitter<ChangeEvent<String, String>> committer)
            throws InterruptedException {
        if (batch.isEmpty()) {
            return;
        }
        ProcessHandle self = ProcessHandle.current();
        if (rows == 0) {
            cpuAtStart = Usage.cpuSeconds(self);
            start = System.nanoTime();
        }
        rows += batch.stream()
                .filter(event -> event.value() != null && !event.destination().startsWith("__debezium"))
                .count();
        committer.markProcessed(batch.get(batch.size() - 1));
        committer.markBatchFinished();
        if (rows >= expected) {
            double seconds = (System.nanoTime() - start) / 1e9;
            result.complete(seconds + " " + (Usage.cpuSeconds(self) - cpuAtStart) + " " + Usage.peakBytes(self));
        }
    }

    private static Properties config(String url, String snapshotMode) {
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
