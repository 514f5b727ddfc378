package dev.tidemark.benchmark;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Runs the scenarios that the command line names, or all of them, and prints their tables as Markdown. */
public final class Benchmark {
    private static final String SUFFIX = "Scenario.class";
    private static final String USAGE = """
            usage: benchmark/run [OPTION VALUE]... [SCENARIO]...

              --rows      the size of the main table, default 1000000; all other sizes follow from it
              --rounds    measured rounds, default 3
              --skip      leave out the contenders whose names hold this text, such as Debezium
              --jar       measure this jar instead of building one
              --baseline  an earlier jar, with which the scenario "start" compares
              --jvm       one more option for the JVM that runs the jar
              --keep      a folder in which the generated tables stay for the next run
              --port      listen on this port and those behind it, instead of any free ones
              --results   add the figures to this file, which several runs can share
              --chart     measure nothing, and draw the figures in --results into this SVG file

            Scenarios:""";

    private Benchmark() {}

    public static void main(String[] args) throws Exception {
        Map<String, Scenario> known = scenarios();
        Options options = Options.parse(args, known.keySet());
        if (options == null) {
            System.out.println(USAGE);
            known.forEach((name, scenario) -> System.out.printf("  %-12s %s%n", name, scenario.description()));
            System.exit(List.of(args).contains("--help") ? 0 : 2);
        }
        if (options.chart() != null) {
            Chart.draw(Results.read(options.results()), options.chart());
            return;
        }
        List<String> failed = new ArrayList<>();
        try (Lab lab = new Lab(options)) {
            System.out.println(lab.describe());
            for (String name : options.scenarios()) {
                System.out.printf("%n## %s: %s%n", name, known.get(name).description());
                long start = System.nanoTime();
                try {
                    known.get(name).run(lab);
                } catch (Exception e) {
                    e.printStackTrace();
                    failed.add(name);
                } finally {
                    lab.tidy();
                    System.err.printf("%n%s took %.0f s%n", name, (System.nanoTime() - start) / 1e9);
                }
            }
        }
        if (!failed.isEmpty()) {
            System.err.println("Failed: " + failed);
        }
        System.exit(failed.isEmpty() ? 0 : 1);
    }

    /** A class {@code WideRowsScenario} in this package is the scenario {@code wide-rows}. */
    private static Map<String, Scenario> scenarios() throws Exception {
        Map<String, Scenario> found = new TreeMap<>();
        for (String file : new File(
                        Benchmark.class.getResource("Benchmark.class").toURI())
                .getParentFile()
                .list()) {
            if (file.endsWith(SUFFIX) && !file.equals(SUFFIX)) {
                String stem = file.substring(0, file.length() - SUFFIX.length());
                Class<?> type = Class.forName(Benchmark.class.getPackageName() + "." + stem + "Scenario");
                String name = stem.replaceAll("(?<=.)[A-Z]", "-$0").toLowerCase(Locale.ROOT);
                found.put(name, (Scenario) type.getDeclaredConstructor().newInstance());
            }
        }
        return found;
    }
}
