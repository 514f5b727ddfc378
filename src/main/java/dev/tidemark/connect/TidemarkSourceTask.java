package dev.tidemark.connect;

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
        return TidemarkSourceConnector.VERSION;
    }

    @Override
    public void start(Map<String, String> properties) {
        ConnectorSettings settings = ConnectorSettings.of(properties);
        ServiceClient service = new ServiceClient(settings);
        List<EntityReader> readers = new ArrayList<>();
        for (String entity : settings.entities()) {
            RemoteSubscription subscription = new RemoteSubscription(service, entity, settings.subscriber());
            Outlet outlet = new Outlet(subscription.partition(), batches, context.offsetStorageReader(), commits);
            readers.add(new EntityReader(subscription, settings.entity(entity), outlet, settings.longestBackoff()));
        }
        Thread thread = new Thread(() -> read(readers), "tidemark-reader-" + settings.subscriber());
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((ended, thrown) -> failure = thrown);
        readerThread = thread;
        thread.start();
    }

    /** The entities take turns, a package at a time, so that a large load holds up no other. */
    private static void read(List<EntityReader> readers) {
        try {
            while (!Thread.currentThread().isInterrupted()) {
                boolean busy = false;
                for (EntityReader reader : readers) {
                    busy |= reader.takeTurn();
                }
                if (!busy) {
                    Thread.sleep(IDLE_MILLIS);
                }
            }
        } catch (InterruptedException stopped) {
            LOG.debug("The reader has stopped");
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
