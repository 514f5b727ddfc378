package dev.tidemark.benchmark;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The command line.
 *
 * @param keep where the generated tables stay for the next run; null for nowhere
 * @param firstPort 0 leaves the choice of ports to the system
 * @param baseline an earlier jar to compare with, or null
 * @param results the file that collects the figures, or null
 * @param chart where to draw them, or null
 * @param skipped parts of the names of contenders to leave out
 */
record Options(
        long rows,
        int rounds,
        Path jar,
        Path keep,
        int firstPort,
        Path baseline,
        Path results,
        Path chart,
        List<String> skipped,
        List<String> jvm,
        List<String> scenarios) {
    private static final long FEWEST_ROWS = 10_000;

    /** Null, after saying why, if it asks for help or is wrong. */
    static Options parse(String[] args, Set<String> known) {
        long rows = 1_000_000;
        int rounds = 3;
        Path jar = Path.of("target", "tidemark-0.1.0.jar");
        Path keep = null;
        int firstPort = 0;
        Path baseline = null;
        Path results = null;
        Path chart = null;
        List<String> skipped = new ArrayList<>();
        List<String> jvm = new ArrayList<>();
        List<String> scenarios = new ArrayList<>();
        Deque<String> rest = new ArrayDeque<>(List.of(args));
        while (!rest.isEmpty()) {
            String word = rest.pop();
            try {
                switch (word) {
                    case "--help" -> {
                        return null;
                    }
                    case "--rows" -> rows = Long.parseLong(rest.pop().replaceAll("[_,]", ""));
                    case "--rounds" -> rounds = Integer.parseInt(rest.pop());
                    case "--jar" -> jar = Path.of(rest.pop());
                    case "--keep" -> keep = Path.of(rest.pop()).toAbsolutePath();
                    case "--port" -> firstPort = Integer.parseInt(rest.pop());
                    case "--baseline" -> baseline = Path.of(rest.pop()).toAbsolutePath();
                    case "--results" -> results = Path.of(rest.pop());
                    case "--chart" -> chart = Path.of(rest.pop());
                    case "--skip" -> skipped.add(rest.pop());
                    case "--jvm" -> jvm.add(rest.pop());
                    default -> scenarios.add(word.toLowerCase(Locale.ROOT));
                }
            } catch (RuntimeException e) {
                return wrong(word + " needs a value, and a number is written in digits.");
            }
        }
        if (!known.containsAll(scenarios)) {
            scenarios.removeAll(known);
            return wrong("Unknown: " + String.join(" ", scenarios));
        }
        if (rows < FEWEST_ROWS || rounds < 1) {
            return wrong("The least is --rows " + FEWEST_ROWS + " --rounds 1.");
        }
        if (chart != null && (results == null || !scenarios.isEmpty())) {
            return wrong("--chart draws what earlier runs have measured. Give it their --results, and no scenario.");
        }
        List<String> chosen = scenarios.isEmpty() ? List.copyOf(known) : scenarios;
        return new Options(
                rows, rounds, jar.toAbsolutePath(), keep, firstPort, baseline, results, chart, skipped, jvm, chosen);
    }

    private static Options wrong(String why) {
        System.err.println(why);
        return null;
    }
}
