package dev.tidemark.connect;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Cuts one run's packages into batches, and knows how far Connect has been given them. */
final class RunReader {
    private static final int BATCH_CHARACTERS = 4 << 20;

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
        Offset offset = position;
        String line = first;
        do {
            RecordDecoder.Decoded row = decoder.decode(line, offset.next(false));
            characters += line.length();
            line = lines.readLine();
            offset = offset.next(line == null && offset.pack() == run.packages());
            batch.add(new RunRecord(outlet.partition(), offset, settings.topic(), row, tally));
        } while (line != null && batch.size() < settings.batchRows() && characters < BATCH_CHARACTERS);
        tally.handOver(batch.size());
        outlet.send(batch);
        position = offset;
        return line;
    }
}
