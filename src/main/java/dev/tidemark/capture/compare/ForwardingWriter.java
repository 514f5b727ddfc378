package dev.tidemark.capture.compare;

import dev.tidemark.capture.RunWriter;
import dev.tidemark.rows.Masking;
import dev.tidemark.source.Cancellation;
import java.util.List;
import java.util.function.Supplier;

/** A writer in front of another, which decides about rows and passes on all else. */
abstract class ForwardingWriter implements RunWriter {
    protected final RunWriter next;

    ForwardingWriter(RunWriter next) {
        this.next = next;
    }

    @Override
    public List<String> checkpoint() {
        return next.checkpoint();
    }

    @Override
    public Cancellation cancellation() {
        return next.cancellation();
    }

    @Override
    public Masking masking() {
        return next.masking();
    }

    @Override
    public void commit(Runnable work) {
        next.commit(work);
    }

    @Override
    public void withEachPackage(Supplier<Runnable> work) {
        next.withEachPackage(work);
    }

    @Override
    public void withCompletion(Runnable work) {
        next.withCompletion(work);
    }
}
