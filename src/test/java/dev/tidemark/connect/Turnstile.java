package dev.tidemark.connect;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.transforms.Transformation;

/**
 * Holds a task in the middle of a batch, with its transaction open: while a file names a package, that package's
 * record {@value #HELD_RECORD} does not pass. A file, so that it works in a worker's own process.
 */
public final class Turnstile implements Transformation<SourceRecord> {
    static final long HELD_RECORD = 50;

    private Path file;

    static Map<String, String> at(Path file) {
        return Map.of(
                "transforms", "turnstile",
                "transforms.turnstile.type", Turnstile.class.getName(),
                "transforms.turnstile.file", file.toString());
    }

    /** Package 0 holds nothing. */
    static void holdIn(Path file, long pack) throws IOException {
        Path next = Files.writeString(file.resolveSibling("next"), String.valueOf(pack));
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void configure(Map<String, ?> settings) {
        file = Path.of((String) settings.get("file"));
    }

    @Override
    public SourceRecord apply(SourceRecord record) {
        Map<String, ?> offset = record.sourceOffset();
        try {
            while (offset.get("record").equals(HELD_RECORD)
                    && Files.readString(file).equals(offset.get("package").toString())) {
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return record;
    }

    @Override
    public ConfigDef config() {
        return new ConfigDef();
    }

    @Override
    public void close() {}
}
