package dev.tidemark.benchmark;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.StringReader;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The program in Debezium's JVM. Its embedded engine writes JSON without schemas, which is counted and discarded. The
 * clock runs from its first batch to its last record, which favours it.
 */
public final class DebeziumReader implements DebeziumEngine.ChangeConsumer<ChangeEvent<String, String>> {
    static final String FIGURES = "Figures: ";

    private final long expected;
    private final CompletableFuture<String> result = new CompletableFuture<>();
    private long rows;
    private long start;
    private double cpuAtStart;

    private DebeziumReader(long expected) {
        this.expected = expected;
    }

    /**
     * Takes the connector's properties and the rows to wait for. For each byte of its input, it runs a new engine and
     * prints seconds, CPU seconds and peak bytes.
     */
    public static void main(String[] args) throws Exception {
        Properties config = new Properties();
        config.load(new StringReader(args[0]));
        try {
            while (System.in.read() >= 0) {
                System.out.println(FIGURES + new DebeziumReader(Long.parseLong(args[1])).read(config));
            }
        } catch (Exception e) {
            e.printStackTrace();
        }
        // The engine leaves threads behind.
        System.exit(0);
    }

    private String read(Properties config) throws Exception {
        try (DebeziumEngine<ChangeEvent<String, String>> engine = DebeziumEngine.create(Json.class)
                .using(config)
                .using((ok, message, error) -> result.completeExceptionally(new IllegalStateException(message, error)))
                .notifying(this)
                .build()) {
            Thread thread = new Thread(engine, "engine");
            thread.setDaemon(true);
            thread.start();
            return result.get(30, TimeUnit.MINUTES);
        } catch (IllegalStateException stoppedByItself) {
            return result.get(0, TimeUnit.SECONDS);
        }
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
}
