package dev.tidemark.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;

/** The median rate of each contender of a race. In a file, that is a line each: race, contender and rate, with tabs. */
record Results(String race, Map<String, Double> rates) {

    /** A race that was run again replaces its earlier lines, so that no ratio mixes two runs. */
    static Map<String, Results> read(Path file) throws IOException {
        Map<String, Results> races = new HashMap<>();
        for (String block : Files.readString(file).split("\n\n")) {
            List<String[]> lines = block.lines().map(line -> line.split("\t")).toList();
            Map<String, Double> rates = new HashMap<>();
            lines.forEach(line -> rates.put(line[1], Double.parseDouble(line[2])));
            if (!lines.isEmpty()) {
                races.put(lines.get(0)[0], new Results(lines.get(0)[0], rates));
            }
        }
        return races;
    }

    void appendTo(Path file) throws IOException {
        StringBuilder block = new StringBuilder();
        rates.forEach((contender, rate) -> block.append(race + "\t" + contender + "\t" + rate + "\n"));
        Files.writeString(file, block + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** How many times as fast as the peer the contender is. Empty unless both took part. */
    OptionalDouble speed(String contender, String peer) {
        return rates.containsKey(contender) && rates.containsKey(peer)
                ? OptionalDouble.of(rates.get(contender) / rates.get(peer))
                : OptionalDouble.empty();
    }

    /** For a ratio that the table lacks, because the peer is not its first line. */
    void printSpeed(Contender contender, Contender peer) {
        speed(contender.name(), peer.name())
                .ifPresent(speed -> System.out.printf(
                        Locale.ROOT, "%n- %s: %.2f times the speed of %s", contender.name(), speed, peer.name()));
    }
}
