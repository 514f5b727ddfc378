package dev.tidemark.engine.run;

import dev.tidemark.source.Cancellation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/** The leases that this instance holds, each with the means to stop its read. */
@Component
public class HeldLeases {
    private final Map<RunLease, Cancellation> held = new ConcurrentHashMap<>();

    public Cancellation add(RunLease lease) {
        Cancellation cancellation = new Cancellation();
        held.put(lease, cancellation);
        return cancellation;
    }

    public void remove(RunLease lease) {
        held.remove(lease);
    }

    public Optional<Cancellation> cancellationOf(RunLease lease) {
        return Optional.ofNullable(held.get(lease));
    }

    public List<RunLease> all() {
        return List.copyOf(held.keySet());
    }

    public int size() {
        return held.size();
    }

    public boolean contains(RunLease lease) {
        return held.containsKey(lease);
    }

    boolean containsRun(long runId) {
        return held.keySet().stream().anyMatch(lease -> lease.runId() == runId);
    }
}
