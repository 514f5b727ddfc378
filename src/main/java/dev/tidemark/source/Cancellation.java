package dev.tidemark.source;

import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Lets another thread stop a read, even one that is blocked in the source. */
public final class Cancellation {
    private final List<Runnable> aborts = new CopyOnWriteArrayList<>();
    private volatile boolean cancelled;

    /** Runs {@code abort} on cancellation, until the returned action withdraws it. */
    public synchronized Runnable onCancel(Runnable abort) {
        check();
        aborts.add(abort);
        return () -> withdraw(abort);
    }

    public synchronized void cancel() {
        if (!cancelled) {
            cancelled = true;
            aborts.forEach(Runnable::run);
        }
    }

    public boolean isCancelled() {
        return cancelled;
    }

    public void check() {
        if (cancelled) {
            throw ProblemCode.INTERRUPTED.because("The read was stopped. Ask again to go on.");
        }
    }

    /** Synchronized, so that no abort hits a connection that has gone back to its pool. */
    private synchronized void withdraw(Runnable abort) {
        aborts.remove(abort);
    }
}
