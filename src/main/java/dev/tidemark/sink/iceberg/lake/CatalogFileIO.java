package dev.tidemark.sink.iceberg.lake;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * The storage as the built-in catalog sees it. Iceberg tries a metadata file twenty times in a minute and a half, unless
 * it is not found. That would hide a failing bucket and hold a thread, and runs have retries of their own.
 */
public record CatalogFileIO(FileIO storage) implements FileIO {
    /** Only passes for a missing file, so that Iceberg gives up. Its cause is what went wrong. */
    public static final class ReadFailure extends NotFoundException {
        private static final long serialVersionUID = 1L;

        ReadFailure(Exception cause) {
            super(cause, "A metadata file cannot be read");
        }
    }

    @Override
    public InputFile newInputFile(String location) {
        if (!location.endsWith(".metadata.json")) {
            return storage.newInputFile(location);
        }
        try (InputStream in = storage.newInputFile(location).newStream()) {
            return new InMemoryInputFile(location, in.readAllBytes());
        } catch (NotFoundException missing) {
            throw missing;
        } catch (IOException | RuntimeException e) {
            throw new ReadFailure(e);
        }
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return storage.newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
        storage.deleteFile(location);
    }

    @Override
    public Map<String, String> properties() {
        return storage.properties();
    }
}
