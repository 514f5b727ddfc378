package dev.tidemark.engine.execution;

import dev.tidemark.engine.run.PackageTally;
import dev.tidemark.store.spill.Frame;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Gives the same frames to a run and to its riders. Each frame is encoded and compressed once. */
final class SharedOutput implements PackageOutput {
    private final PackageOutput own;
    private final Map<Rider, PackageOutput> riders = new LinkedHashMap<>();

    SharedOutput(PackageOutput own, List<Rider> riders, Function<Rider, PackageOutput> outputOf) {
        this.own = own;
        riders.forEach(rider -> this.riders.put(rider, outputOf.apply(rider)));
    }

    @Override
    public void add(Frame frame) {
        own.add(frame);
        serve(output -> output.add(frame));
    }

    /** A scan that has work for its packages has no riders. */
    @Override
    public void seal(PackageTally tally, List<Runnable> work) {
        own.seal(tally, work);
        serve(output -> output.seal(tally, List.of()));
    }

    @Override
    public void drain() {
        own.drain();
        serve(PackageOutput::drain);
    }

    @Override
    public void close() {
        own.close();
        riders.values().forEach(PackageOutput::close);
    }

    private void serve(Consumer<PackageOutput> step) {
        riders.forEach((rider, output) -> rider.serve(() -> step.accept(output)));
    }
}
