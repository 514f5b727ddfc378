package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.PackageTally;
import dev.tidemark.store.spill.Frame;
import java.util.List;

/** Where a run's encoded lines go: into the spill, or straight to a reader. */
interface PackageOutput extends AutoCloseable {

    /** Takes whole lines of the open package, and retains the frame for as long as it needs them. */
    void add(Frame frame);

    /** Ends the open package, and commits {@code work} with it. */
    void seal(PackageTally tally, List<Runnable> work);

    /** Returns once every sealed package has arrived. */
    void drain();

    /** Lets the sealed packages arrive, so that a failed read keeps its progress, and drops the open one. */
    @Override
    void close();
}
