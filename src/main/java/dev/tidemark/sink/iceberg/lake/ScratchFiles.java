package dev.tidemark.sink.iceberg.lake;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Temporary files that do not outlive the process. */
public final class ScratchFiles {
    private ScratchFiles() {}

    public static FileChannel open() throws IOException {
        return FileChannel.open(
                Files.createTempFile("tidemark-", ".scratch"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }
}
