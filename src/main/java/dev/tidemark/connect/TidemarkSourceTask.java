package dev.tidemark.connect;

import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.client.ServiceClient;
import dev.tidemark.connect.config.ConnectorSettings;
import dev.tidemark.connect.config.EntitySettings;
import dev.tidemark.connect.reader.DroppedRecords;
import dev.tidemark.connect.reader.EntityReader;
import dev.tidemark.connect.reader.ReplicationReader;
import dev.tidemark.connect.reader.RunRecord;
import dev.tidemark.connect.reader.SourcePartition;
import dev.tidemark.connect.reader.SourceReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands Connect what a reader thread has decoded. The worker stops a task only between polls, so no poll waits for
 * the service; and the next batch is decoded while the worker sends this one.
 */
public final class TidemarkSourceTask extends SourceTask {
    private static final Logger LOG = LoggerFactory.getLogger(TidemarkSourceTask.class);
    private static final long IDLE_MILLIS = 100;

    private final BlockingQueue<List<SourceRecord>> batches = new ArrayBlockingQueue<>(1);
    private final AtomicLong commits = new AtomicLong();
    private volatile @Nullable Thread readerThread;
    private volatile @Nullable Throwable failure;

    @Override
    public String version() {
        return ServiceClient.VERSION;
    }

    @Override
    public void start(Map<String, String> properties) {
        ConnectorSettings settings = ConnectorSettings.of(properties);
        ServiceClient service = settings.newClient();
        List<SourceReader> readers = new ArrayList<>();
        settings.replication()
                .ifPresent(replication -> readers.add(new ReplicationReader(
                        replication,
                        settings,
                        new SourcePartition(
                                Map.of(),
                                batches,
                                context.offsetStorageReader(),
                                commits,
                                new DroppedRecords(false)))));
        for (String entity : settings.entities()) {
            RemoteSubscription subscription = new RemoteSubscription(service, entity, settings.subscriber());
            EntitySettings own = settings.entity(entity);
            SourcePartition partition = new SourcePartition(
                    subscription.partition(),
                    batches,
                    context.offsetStorageReader(),
                    commits,
                    new DroppedRecords(own.toleratesErrors()));
            readers.add(new EntityReader(subscription, own, partition, settings.longestBackoff()));
        }
        Thread thread = new Thread(() -> read(readers), "tidemark-reader-" + properties.get("name"));
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((ended, thrown) -> failure = thrown);
        readerThread = thread;
        thread.start();
    }

    /** The entities take turns, a package at a time, so that a large load holds up no other. */
    private static void read(List<SourceReader> readers) {
        try {
            while (!Thread.currentThread().isInterrupted()) {
                boolean busy = false;
                for (SourceReader reader : readers) {
                    busy |= reader.takeTurn();
                }
                if (!busy) {
                    failIfAllStopped(readers);
                    Thread.sleep(IDLE_MILLIS);
                }
            }
        } catch (InterruptedException stopped) {
            LOG.debug("The reader has stopped");
        }
    }

    private static void failIfAllStopped(List<SourceReader> readers) {
        List<String> reasons =
                readers.stream().flatMap(reader -> reader.stopReason().stream()).toList();
        if (reasons.size() == readers.size()) {
            throw new ConnectException(String.join("\n", reasons));
        }
    }

    @Override
    public @Nullable List<SourceRecord> poll() throws InterruptedException {
        Throwable thrown = failure;
        List<SourceRecord> batch = batches.poll(IDLE_MILLIS, TimeUnit.MILLISECONDS);
        if (batch == null && thrown != null) {
            throw thrown instanceof ConnectException known ? known : new ConnectException(thrown);
        }
        return batch;
    }

    @Override
    public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
        if (record instanceof RunRecord ours) {
            ours.settle(metadata != null);
        }
    }

    @Override
    public void commit() {
        commits.incrementAndGet();
    }

    @Override
    public void stop() {
        Thread thread = readerThread;
        if (thread != null) {
            thread.interrupt();
        }
    }
}
