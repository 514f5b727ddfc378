package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.RunView;
import java.io.IOException;

/** Takes the rows of a subscription without a spill, on the thread that asked for them. */
public interface DirectReader {

    /** Comes once, before the first package or {@link #finish}. */
    void begin(RunView run) throws IOException;

    /** The array is used again once this returns. */
    void write(int packageNumber, byte[] lines, int length) throws IOException;

    /** Sends the last byte. The pointer moves after that. */
    void finish() throws IOException;
}
