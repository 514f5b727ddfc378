package dev.tidemark.torture;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** All that the readers of one subscription were given. It judges only when everything is over. */
final class History {

    enum Anomaly {
        /** The copy lacks a committed change. */
        LOST,
        /** A row or delete was delivered that no transaction committed. */
        INVENTED,
        /** An additive row came under two offsets, or a run held a key twice. */
        REPEATED,
        /** One offset named two rows, or one run had two contents. */
        REWRITTEN,
        /** The service answered with a problem that a retry cannot cure. */
        REFUSED
    }

    record Offset(long run, long pack, long record) {
        @Override
        public String toString() {
            return run + ":" + pack + ":" + record;
        }
    }

    /** A delete has the token 0. */
    record Write(long id, long token) {
        boolean isDelete() {
            return token == 0;
        }
    }

    record Row(Offset offset, Write write, JsonNode fields) {
        static Row of(JsonNode row) {
            return new Row(
                    new Offset(
                            row.get("_run").asLong(),
                            row.get("_package").asLong(),
                            row.get("_record").asLong()),
                    new Write(
                            row.get("id").asLong(),
                            row.get("_op").asString().equals("D")
                                    ? 0
                                    : row.get("token").asLong()),
                    row);
        }
    }

    private record WholeRun(long number, boolean replace, List<Row> rows) {}

    private final Set<Row> seen = new HashSet<>();
    private final Set<WholeRun> wholeRuns = new HashSet<>();
    private final List<String> refusals = new ArrayList<>();
    private int hangUps;

    synchronized void saw(Row row) {
        seen.add(row);
    }

    synchronized void readWhole(long run, boolean replace, List<Row> rows) {
        wholeRuns.add(new WholeRun(run, replace, List.copyOf(rows)));
    }

    synchronized void wasRefused(String problem) {
        refusals.add(problem);
    }

    synchronized List<String> refusals() {
        return List.copyOf(refusals);
    }

    synchronized void hungUp() {
        hangUps++;
    }

    synchronized long lastWholeRun() {
        return wholeRuns.stream().mapToLong(WholeRun::number).max().orElse(0);
    }

    synchronized boolean hasSeenAnIdAbove(long id) {
        return seen.stream().anyMatch(row -> row.write().id() > id);
    }

    /**
     * @param committed every write that the source's journal holds
     * @param present the source's rows in the end
     */
    synchronized Map<Anomaly, List<String>> judge(Set<Write> committed, Set<Write> present, boolean additive) {
        Map<Anomaly, List<String>> findings = new TreeMap<>();
        BiConsumer<Anomaly, Object> find = (anomaly, what) ->
                findings.computeIfAbsent(anomaly, none -> new ArrayList<>()).add(what.toString());
        Set<Write> copy = copy().map(Row::write).collect(Collectors.toSet());
        present.stream().filter(write -> !copy.contains(write)).forEach(write -> find.accept(Anomaly.LOST, write));
        copy.stream()
                .filter(write -> !present.contains(write))
                .forEach(write -> find.accept(Anomaly.LOST, "stale " + write));
        seen.stream()
                .filter(row -> !committed.contains(row.write()))
                .forEach(row -> find.accept(Anomaly.INVENTED, row));
        sharing(
                        seen,
                        row -> List.of(
                                row.write().id(), additive ? 0 : row.offset().run()))
                .filter(rows -> rows.stream().map(Row::offset).distinct().count() > 1)
                .forEach(rows -> find.accept(Anomaly.REPEATED, rows));
        sharing(seen, Row::offset).forEach(rows -> find.accept(Anomaly.REWRITTEN, rows));
        sharing(wholeRuns, WholeRun::number)
                .forEach(runs ->
                        find.accept(Anomaly.REWRITTEN, "run " + runs.get(0).number()));
        refusals.forEach(problem -> find.accept(Anomaly.REFUSED, problem));
        return findings;
    }

    /** One for each offset that was seen. */
    synchronized List<Write> writes() {
        return seen.stream().map(Row::write).toList();
    }

    /** What a reader holds who applied the runs in order. */
    synchronized List<JsonNode> rows() {
        return copy().map(Row::fields).toList();
    }

    private Stream<Row> copy() {
        Map<Long, Row> copy = new HashMap<>();
        wholeRuns.stream().sorted(Comparator.comparingLong(WholeRun::number)).forEach(run -> {
            if (run.replace()) {
                copy.clear();
            }
            run.rows().forEach(row -> copy.put(row.write().id(), row));
        });
        return copy.values().stream().filter(row -> !row.write().isDelete());
    }

    private static <T> Stream<List<T>> sharing(Set<T> items, Function<T, Object> property) {
        return items.stream().collect(Collectors.groupingBy(property)).values().stream()
                .filter(group -> group.size() > 1);
    }

    @Override
    public synchronized String toString() {
        return "%d rows in %d runs, %d hang-ups".formatted(seen.size(), wholeRuns.size(), hangUps);
    }
}
