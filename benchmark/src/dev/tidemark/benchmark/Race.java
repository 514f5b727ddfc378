package dev.tidemark.benchmark;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Interleaves contenders, so that a noisy moment hits all alike, and prints their medians. */
final class Race {
    private static final String HEADER = """
            | %s | Seconds | Range | First | Per second | Speed | CPU s | Database CPU s | Peak MB |
            |---|--:|--:|--:|--:|--:|--:|--:|--:|
            """;

    private final Postgres postgres;
    private final int rounds;

    private record Sample(double seconds, double cpu, double databaseCpu, long peakBytes) {}

    Race(Postgres postgres, int rounds) {
        this.postgres = postgres;
        this.rounds = rounds;
    }

    Results run(String title, List<Contender> contenders) throws Exception {
        postgres.checkpoint();
        Map<Contender, Sample> first = new HashMap<>();
        Map<Contender, List<Sample>> measured = new HashMap<>();
        for (int round = 0; round <= rounds; round++) {
            for (Contender contender : contenders) {
                if (!contender.rounds().test(round)) {
                    continue;
                }
                if (round > 0) {
                    measured.computeIfAbsent(contender, any -> new ArrayList<>())
                            .add(sample(contender, round));
                } else {
                    first.put(contender, sample(contender, round));
                }
            }
        }
        System.out.print("\n" + HEADER.formatted(title));
        Contender yardstick = contenders.get(0);
        double baseRate = yardstick.units() / median(measured.get(yardstick), Sample::seconds);
        contenders.forEach(contender -> print(contender, first.get(contender), measured.get(contender), baseRate));
        Map<String, Double> rates = new LinkedHashMap<>();
        contenders.forEach(one -> rates.put(one.name(), one.units() / median(measured.get(one), Sample::seconds)));
        return new Results(title, rates);
    }

    private Sample sample(Contender contender, int round) throws Exception {
        contender.preparation().run(round);
        ProcessHandle process = contender.process().get();
        if (process != null) {
            Usage.forgetPeak(process);
        }
        double databaseBefore = Usage.cpuSeconds(postgres.process());
        double before = cpuSeconds(process);
        long start = System.nanoTime();
        Contender.OwnTiming own = contender.work().run(round);
        double seconds = (System.nanoTime() - start) / 1e9;
        double cpu = cpuSeconds(process) - before;
        double databaseCpu = Usage.cpuSeconds(postgres.process()) - databaseBefore;
        if (own != null) {
            return new Sample(own.seconds(), own.cpuSeconds(), databaseCpu, own.peakBytes());
        }
        long peak = process == null ? 0 : Usage.peakBytes(process);
        return new Sample(seconds, cpu, databaseCpu, peak);
    }

    /** The contender's process, and the clients that we have run to their end. */
    private static double cpuSeconds(ProcessHandle process) {
        return Usage.cpuSecondsOfEndedChildren() + (process == null ? 0 : Usage.cpuSeconds(process));
    }

    private static void print(Contender contender, Sample first, List<Sample> samples, double baseRate) {
        double seconds = median(samples, Sample::seconds);
        double[] times = samples.stream().mapToDouble(Sample::seconds).sorted().toArray();
        long peak = samples.stream().mapToLong(Sample::peakBytes).max().orElseThrow() >> 20;
        System.out.printf(
                Locale.ROOT,
                "| %s | %.3f | %.2f–%.2f | %s | %,.0f | %.2f | %.2f | %.2f | %s |%n",
                contender.name(),
                seconds,
                times[0],
                times[times.length - 1],
                first == null ? "" : String.format(Locale.ROOT, "%.2f", first.seconds()),
                contender.units() / seconds,
                contender.units() / seconds / baseRate,
                median(samples, Sample::cpu),
                median(samples, Sample::databaseCpu),
                peak == 0 ? "" : peak);
    }

    private static double median(List<Sample> samples, ToDoubleFunction<Sample> figure) {
        double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
