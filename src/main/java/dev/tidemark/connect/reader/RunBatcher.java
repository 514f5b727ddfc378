package dev.tidemark.connect.reader;

import dev.tidemark.connect.client.Download;
import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.ServiceException;
import dev.tidemark.connect.config.EntitySettings;
import dev.tidemark.connect.convert.RecordDecoder;
import dev.tidemark.connect.convert.SourceOffset;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Cuts one run's packages into batches, and knows how far Connect has been given them. */
final class RunBatcher {
    private static final int BATCH_CHARACTERS = 4 << 20;

    /** This covers Kafka's framing, our headers, and what a converter puts around the key and the value. */
    private static final int RECORD_OVERHEAD_BYTES = 1024;

    /** JsonConverter sends each field's schema with every record. */
    private static final int FIELD_SCHEMA_BYTES = 160;

    private static final int ENVELOPE_FIELDS = 13;
    private static final int MOST_BYTES_PER_CHARACTER = 3;

    private final RemoteRun run;
    private final EntitySettings settings;
    private final SourcePartition partition;
    private final RunDelivery delivery;
    private final long overheadBytes;
    private SourceOffset position;

    RunBatcher(RemoteRun run, EntitySettings settings, SourcePartition partition, SourceOffset behind) {
        this.run = run;
        this.settings = settings;
        this.partition = partition;
        delivery = new RunDelivery(run);
        position = behind.in(run);
        int columns = run.schema() == null ? 0 : run.schema().columns().size();
        int fields = switch (settings.format()) {
            case JSON -> 0;
            case STRUCT -> columns;
            case DEBEZIUM -> 2 * columns + ENVELOPE_FIELDS;
        };
        overheadBytes = RECORD_OVERHEAD_BYTES + (long) fields * FIELD_SCHEMA_BYTES;
    }

    RemoteRun run() {
        return run;
    }

    RunDelivery delivery() {
        return delivery;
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
                BufferedReader lines = download.lines()) {
            String line = lines.readLine();
            for (long skipped = 0; skipped < position.record(); skipped++) {
                line = lines.readLine();
            }
            RecordDecoder decoder = RecordDecoder.of(run, settings);
            while (line != null) {
                line = readBatch(line, lines, decoder);
            }
        } catch (IOException e) {
            throw ServiceException.unreachable("The download of run " + run.number() + " broke", e);
        } catch (JacksonException e) {
            // Its message would quote the row.
            throw ServiceException.foreign("The rows of run " + run.number() + " are not the JSON of its schema.");
        }
        position = position.nextPackage();
    }

    /** Gives the line behind the batch; null at the package's end. */
    private @Nullable String readBatch(String first, BufferedReader lines, RecordDecoder decoder)
            throws IOException, InterruptedException {
        List<SourceRecord> batch = new ArrayList<>();
        long characters = 0;
        SourceOffset offset = position;
        String line = first;
        try {
            do {
                RecordDecoder.Decoded row = decoder.decode(line, offset.next(false));
                requireFitsKafka(line, row, offset.next(false));
                characters += line.length();
                line = lines.readLine();
                offset = offset.next(line == null && offset.pack() == run.packages());
                RecordDecoder.Decoded tombstone = decoder.tombstoneAfter(row).orElse(null);
                batch.add(new RunRecord(partition, offset, tombstone == null, settings.topic(), row, delivery));
                if (tombstone != null) {
                    batch.add(new RunRecord(partition, offset, true, settings.topic(), tombstone, delivery));
                }
            } while (line != null && batch.size() < settings.batchRows() && characters < BATCH_CHARACTERS);
        } catch (DataException e) {
            // The rows before the bad one go out, so that the stored offset ends right in front of it.
            send(batch, offset);
            throw e;
        }
        send(batch, offset);
        return line;
    }

    private void send(List<SourceRecord> batch, SourceOffset last) throws InterruptedException {
        delivery.handOver(batch.size());
        partition.send(batch);
        position = last;
    }

    /** A record that the producer refuses would fail the whole task, so its size is estimated from its JSON first. */
    private void requireFitsKafka(String line, RecordDecoder.Decoded row, SourceOffset offset) {
        // The key is part of the line, and is sent a second time.
        if (2L * MOST_BYTES_PER_CHARACTER * line.length() + overheadBytes <= settings.maxRecordBytes()) {
            return;
        }
        long bytes = (line + row.key().value()).getBytes(StandardCharsets.UTF_8).length + overheadBytes;
        if (bytes > settings.maxRecordBytes()) {
            throw new DataException(("The row of %s at offset %s takes about %d bytes, and the limit is %d. Raise %s"
                            + " (or %s, where that is set or the worker allows more) and the topic's max.message.bytes.")
                    .formatted(
                            settings.entity(),
                            offset,
                            bytes,
                            settings.maxRecordBytes(),
                            EntitySettings.PRODUCER_LIMIT,
                            EntitySettings.MAX_RECORD_BYTES));
        }
    }
}
