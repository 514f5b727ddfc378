package dev.tidemark.connect;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.JacksonIOException;

/** Cuts one run's packages into batches, and knows how far Connect has been given them. */
final class RunReader {
    private static final int BATCH_BYTES = 2 << 20;

    private final RemoteRun run;
    private final EntitySettings settings;
    private final Outlet outlet;
    private final Tally tally;
    private Offset position;

    RunReader(RemoteRun run, EntitySettings settings, Outlet outlet, Offset behind) {
        this.run = run;
        this.settings = settings;
        this.outlet = outlet;
        tally = new Tally(run);
        position = behind.in(run);
    }

    RemoteRun run() {
        return run;
    }

    Tally tally() {
        return tally;
    }

    boolean hasPackagesLeft() {
        return position.pack() <= run.packages();
    }

    long nextPackage() {
        return position.pack();
    }

    /** If the download breaks, a new one of the same package goes on behind the last batch. */
    void readPackage(Download download) throws InterruptedException {
        try (download;
                JsonParser rows = ServiceClient.JSON.createParser(download)) {
            rows.nextToken();
            for (long skipped = 0; skipped < position.record(); skipped++) {
                rows.skipChildren().nextToken();
            }
            RecordDecoder decoder = new RecordDecoder(run, settings);
            while (rows.hasCurrentToken()) {
                readBatch(rows, decoder);
            }
        } catch (JacksonIOException e) {
            throw ServiceException.unreachable("The download of run " + run.number() + " broke", e.getCause());
        } catch (JacksonException e) {
            // Its message would quote the row.
            throw ServiceException.foreign("The rows of run " + run.number() + " are not the JSON of its schema.");
        }
        position = position.nextPackage();
    }

    private void readBatch(JsonParser rows, RecordDecoder decoder) throws InterruptedException {
        List<SourceRecord> batch = new ArrayList<>();
        long byteLimit = rows.currentLocation().getByteOffset() + BATCH_BYTES;
        Offset offset = position;
        do {
            RecordDecoder.Decoded row = decoder.decode(rows, offset.next(false));
            boolean endOfPackage = rows.nextToken() == null;
            offset = offset.next(endOfPackage && offset.pack() == run.packages());
            batch.add(new RunRecord(outlet.partition(), offset, settings.topic(), row, tally));
        } while (rows.hasCurrentToken()
                && batch.size() < settings.batchRows()
                && rows.currentLocation().getByteOffset() < byteLimit);
        tally.handOver(batch.size());
        outlet.send(batch);
        position = offset;
    }
}
