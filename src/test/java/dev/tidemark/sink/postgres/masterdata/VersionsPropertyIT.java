package dev.tidemark.sink.postgres.masterdata;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random loads, change runs and discards against a model that holds one value a day. Its intervals cover all days once,
 * and its active version changes only by a new key or a change run, so tables that equal it do the same.
 */
class VersionsPropertyIT extends MasterDataTest {
    private static final int STEPS = 24;
    private static final int KEYS = 4;
    private static final int DAYS = 12;
    private static final LocalDate START = LocalDate.of(2020, 1, 1);

    private record Interval(int key, int from, int to, String value) {}

    private final List<Interval> source = new ArrayList<>();
    private final Map<Integer, List<String>> active = new TreeMap<>();
    private final Map<Integer, List<String>> mostRecent = new TreeMap<>();

    @ParameterizedTest
    @CsvSource({"1, true", "3, false"})
    void theTablesFollowTheModel(long seed, boolean rowPerKey) {
        Random random = new Random(seed);
        source.clear();
        active.clear();
        mostRecent.clear();
        Feed feed = managers(rowPerKey ? "cc" : "cc, valid_from");
        feed.load();
        for (int step = 0; step < STEPS; step++) {
            int choice = random.nextInt(8);
            if (choice == 0) {
                changeRun().expect(201);
                active.clear();
                active.putAll(mostRecent);
            } else if (choice == 1) {
                api.delete(path + "/pending").expect(200);
                mostRecent.clear();
                mostRecent.putAll(active);
            } else {
                change(feed, random, rowPerKey).forEach(key -> load(key, rowPerKey));
                feed.load();
            }
            String rows = "SELECT cc, datefrom, dateto, manager FROM md.q_" + name + " WHERE %s ORDER BY cc, datefrom";
            assertThat(lines(dwh, rows.formatted("objvers = 'A'")))
                    .as("active, step %d", step)
                    .isEqualTo(intervals(active));
            assertThat(lines(dwh, rows.formatted("changed <> 'D'")))
                    .as("most recent, step %d", step)
                    .isEqualTo(intervals(mostRecent));
            assertThat(pending().isEmpty()).isEqualTo(active.equals(mostRecent));
        }
    }

    /** Changes one row each of some keys, and returns those keys. */
    private List<Integer> change(Feed feed, Random random, boolean rowPerKey) {
        List<Integer> keys = random.ints(3, 0, KEYS).distinct().boxed().toList();
        StringBuilder sql = new StringBuilder();
        for (int key : keys) {
            List<Interval> present =
                    source.stream().filter(row -> row.key() == key).toList();
            boolean deletes = !present.isEmpty() && random.nextInt(4) == 0;
            int from = deletes ? present.get(random.nextInt(present.size())).from() : random.nextInt(DAYS);
            source.removeIf(row -> row.key() == key && (rowPerKey || row.from() == from));
            sql.append("DELETE FROM %s WHERE cc = '" + key + "' AND (" + rowPerKey + " OR valid_from = '" + day(from)
                    + "');");
            if (!deletes) {
                Interval row = new Interval(
                        key,
                        from,
                        from + random.nextInt(DAYS - from),
                        List.of("-", "Ann", "Bob").get(random.nextInt(3)));
                source.add(row);
                sql.append("INSERT INTO %s VALUES ('" + key + "', '" + day(from) + "', '" + day(row.to())
                        + "', nullif('" + row.value() + "', '-'));");
            }
        }
        feed.change(sql.toString());
        return keys;
    }

    private void load(int key, boolean overlays) {
        List<Interval> rows = source.stream()
                .filter(row -> row.key() == key)
                .sorted(Comparator.comparingInt(Interval::from))
                .toList();
        if (rows.isEmpty()) {
            mostRecent.remove(key);
            return;
        }
        List<String> blank = Collections.nCopies(DAYS, "-");
        List<String> days = new ArrayList<>(overlays ? mostRecent.getOrDefault(key, blank) : blank);
        rows.forEach(row -> Collections.fill(days.subList(row.from(), row.to() + 1), row.value()));
        mostRecent.put(key, days);
        active.putIfAbsent(key, days);
    }

    private static List<String> intervals(Map<Integer, List<String>> version) {
        List<String> rows = new ArrayList<>();
        version.forEach((key, days) -> {
            String since = "1000-01-01";
            String value = "-";
            for (int day = 0; day <= DAYS; day++) {
                String today = day < DAYS ? days.get(day) : "-";
                if (!today.equals(value)) {
                    rows.add(key + " " + since + " " + day(day - 1) + " " + value);
                    since = day(day);
                    value = today;
                }
            }
            rows.add(key + " " + since + " 9999-12-31 -");
        });
        return rows;
    }

    private static String day(int number) {
        return START.plusDays(number).toString();
    }
}
